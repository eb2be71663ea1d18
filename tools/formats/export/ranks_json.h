#pragma once

#include <string>

#include "tools/formats/common/results.h"

namespace arcprof::formats {

// The value of "ranks" in the JSON export: null outside a cluster's job.
std::string ranks_json(const Results& results);

}  // namespace arcprof::formats
