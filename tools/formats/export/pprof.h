#pragma once

#include <string>

#include "tools/analysis/views/names.h"
#include "tools/formats/common/results.h"

namespace arcprof::formats {

// A gzipped profile.proto. It has source lines if the profile has.
std::string pprof(const Results& results, analysis::NameLength length);

}  // namespace arcprof::formats
