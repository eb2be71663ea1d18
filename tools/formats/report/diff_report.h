// A comparison for a terminal.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "tools/analysis/diff/regression_checks.h"
#include "tools/support/terminal.h"

namespace arcprof::formats {

// `top` is the most rows in each table.
std::string diff_report(const analysis::Comparison& comparison, std::size_t top,
                        const Terminal& terminal);

// The outcome in one line, then a line for each reason.
std::vector<std::string> explain(const analysis::Verdict& verdict,
                                 const analysis::Comparison& comparison);

}  // namespace arcprof::formats
