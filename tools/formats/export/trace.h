#pragma once

#include <functional>
#include <string>

#include "tools/analysis/views/names.h"
#include "tools/formats/common/results.h"

namespace arcprof::formats {

// The timeline as Chrome's trace JSON, for Perfetto. Throws Error if none was recorded.
std::string trace(const Results& results, analysis::NameLength length,
                  const std::function<void(const std::string&)>& warn);

}  // namespace arcprof::formats
