#pragma once

#include <string>

#include "tools/analysis/diff/scaling.h"

namespace arcprof::formats {

// A page without scripts: a log-log plot of the first functions, and a table of `top` of them.
std::string scaling_page(const analysis::Scaling& scaling, std::size_t top);

}  // namespace arcprof::formats
