// An output whose name promises one format must not silently hold another.
#pragma once

#include <string>
#include <string_view>

namespace arcprof::cli {

// The one of `formats` that its extension stands for, or else "text".
std::string format_named_by(const std::string& output,
                            std::initializer_list<std::string_view> formats);

// Warns if the extension belongs to another format than the one that was written. `format` is one
// of `arcprof export`, or "text".
void check_output_name(const std::string& output, std::string_view format);

}  // namespace arcprof::cli
