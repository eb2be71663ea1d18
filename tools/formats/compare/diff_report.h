// A comparison for a terminal, and for a pull request.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "tools/analysis/diff/regression_checks.h"
#include "tools/support/terminal.h"

namespace arcprof::formats {

// `top` is the most rows in each table.
std::string diff_report(const analysis::Comparison& comparison,
                        const std::vector<analysis::Verdict>& verdicts, std::size_t top,
                        const Terminal& terminal);
// In GitHub's dialect.
std::string diff_markdown(const analysis::Comparison& comparison,
                          const std::vector<analysis::Verdict>& verdicts, std::size_t top);

// The outcome in one line, then a line for each reason.
std::vector<std::string> explain(const analysis::Verdict& verdict,
                                 const analysis::Comparison& comparison);

}  // namespace arcprof::formats
