#pragma once

#include <string>

#include "tools/analysis/views/names.h"
#include "tools/formats/common/results.h"

namespace arcprof::formats {

// For KCachegrind, callgrind_annotate and gprof2dot. It has source lines if the profile has.
std::string callgrind(const Results& results, analysis::NameLength length);

}  // namespace arcprof::formats
