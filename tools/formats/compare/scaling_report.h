// How costs grow with the input, for a terminal.
#pragma once

#include <string>
#include <vector>

#include "tools/analysis/diff/scaling.h"
#include "tools/support/terminal.h"

namespace arcprof::formats {

// `top` is the most rows in each table.
std::string scaling_report(const analysis::Scaling& scaling, std::size_t top,
                           const Terminal& terminal);

// The parts that the page shares. The cells are those of a function's row, but for its names.
std::vector<std::pair<std::string, std::string>> scaling_heading(const analysis::Scaling& scaling);
std::vector<std::string> scaling_titles(const analysis::Scaling& scaling);
std::vector<std::string> scaling_cells(const analysis::Scaling& scaling,
                                       const analysis::ScaledFunction& function);
std::string scaling_legend(const analysis::Scaling& scaling);

}  // namespace arcprof::formats
