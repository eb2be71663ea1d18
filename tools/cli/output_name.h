// An output whose name promises one format must not silently hold another.
#pragma once

#include <string>
#include <string_view>

namespace arcprof::cli {

// Its extension in lower case, without the dot.
std::string extension_of(const std::string& output);

// Warns if the extension belongs to another format than the one that was written. `format` is one
// of `arcprof export`, or "text".
void check_output_name(const std::string& output, std::string_view format);

}  // namespace arcprof::cli
