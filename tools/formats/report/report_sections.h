// The parts of the report, each in a file of its own.
#pragma once

#include <string>
#include <vector>

#include "tools/analysis/views/names.h"
#include "tools/formats/common/results.h"
#include "tools/formats/report/report.h"

namespace arcprof::formats {

using Names = std::vector<analysis::FunctionName>;  // from printable_names

// A brief one leaves out how the profile was recorded.
std::string heading(const Results& results, const Terminal& terminal, bool brief = false);
// It fills what is left of the screen.
std::string summary_report(const Results& results, const Names& names, const ReportOptions& options,
                           std::size_t lines_above);
std::string objects_report(const Results& results, const Names& names,
                           const ReportOptions& options);
// One paragraph for the heading, which names the slowest rank. Empty outside a job.
std::string ranks_heading(const Results& results, const Terminal& terminal);
// Empty without two ranks.
std::string ranks_report(const Results& results, const Names& names, const ReportOptions& options);
std::string threads_report(const Results& results, const Names& names,
                           const ReportOptions& options);
// Empty unless some function ran in two threads.
std::string thread_spread_report(const Results& results, const Names& names,
                                 const ReportOptions& options);
// Throws Error if the heap was not recorded.
std::string heap_report(const Results& results, const Names& names, const ReportOptions& options);
std::string waits_report(const Results& results, const Names& names, const ReportOptions& options);
// Throws Error if locks were not recorded.
std::string locks_report(const Results& results, const Names& names, const ReportOptions& options);
// Throws Error if no binary lists its functions.
std::string unused_report(const Results& results, const Names& names, const ReportOptions& options);
std::string flat_profile(const Results& results, const Names& names, const ReportOptions& options);
std::string tree_report(const Results& results, const Names& names, const ReportOptions& options);
std::string bottom_up_report(const Results& results, const Names& names,
                             const ReportOptions& options);
std::string graph_report(const Results& results, const Names& names, const ReportOptions& options);

}  // namespace arcprof::formats
