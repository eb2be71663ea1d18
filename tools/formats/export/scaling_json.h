#pragma once

#include <string>

#include "tools/analysis/diff/scaling.h"

namespace arcprof::formats {

// As docs/scaling.md describes it. Fields may be added, but never changed or removed.
std::string scaling_json(const analysis::Scaling& scaling);

}  // namespace arcprof::formats
