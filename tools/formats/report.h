// The report for a terminal: a heading, then the chosen sections.
#pragma once

#include <cstddef>
#include <limits>
#include <string>

#include "tools/analysis/names.h"
#include "tools/formats/results.h"

namespace arcprof::formats {

struct ReportOptions {
  // Choosing no section chooses them all.
  bool objects = false;
  bool flat = false;
  bool graph = false;
  std::size_t top = std::numeric_limits<std::size_t>::max();  // functions in each section
  analysis::NameLength names = analysis::NameLength::kShort;
};

std::string report(const Results& results, const ReportOptions& options);

}  // namespace arcprof::formats
