#pragma once

#include <string>

#include "tools/formats/common/results.h"

namespace arcprof::formats {

// One page that works offline. It has source lines if the profile has.
std::string html(const Results& results, const ExportOptions& options);

}  // namespace arcprof::formats
