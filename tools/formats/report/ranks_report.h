// The parts of the report that compare a job's ranks.
#pragma once

#include <string>

#include "tools/formats/report/report_sections.h"

namespace arcprof::formats {

// One paragraph for the heading, which names the slowest. Empty outside a job.
std::string ranks_heading(const Results& results, const Terminal& terminal);

// Empty without two ranks.
std::string ranks_report(const Results& results, const Names& names, const ReportOptions& options);

}  // namespace arcprof::formats
