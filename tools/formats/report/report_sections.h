// The parts of the report, each in a file of its own.
#pragma once

#include <string>
#include <vector>

#include "tools/analysis/views/names.h"
#include "tools/formats/common/results.h"
#include "tools/formats/report/report.h"

namespace arcprof::formats {

using Names = std::vector<analysis::FunctionName>;  // from printable_names

std::string heading(const Results& results, const Terminal& terminal);
// Where the time went, in a few lines.
std::string hottest(const Results& results, const Names& names, const Terminal& terminal);
std::string objects_report(const Results& results, const Names& names,
                           const ReportOptions& options);
// One paragraph for the heading, which names the slowest rank. Empty outside a job.
std::string ranks_heading(const Results& results, const Terminal& terminal);
// Empty without two ranks.
std::string ranks_report(const Results& results, const Names& names, const ReportOptions& options);
std::string threads_report(const Results& results, const Names& names,
                           const ReportOptions& options);
// Throws Error if the heap was not recorded.
std::string heap_report(const Results& results, const Names& names, const ReportOptions& options);
std::string flat_profile(const Results& results, const Names& names, const ReportOptions& options);
std::string tree_report(const Results& results, const Names& names, const ReportOptions& options);
std::string graph_report(const Results& results, const Names& names, const ReportOptions& options);

}  // namespace arcprof::formats
