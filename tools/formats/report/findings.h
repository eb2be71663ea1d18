// What stands out in a profile, as sentences, each with the command that goes deeper.
#pragma once

#include <string>
#include <vector>

#include "tools/formats/report/report_sections.h"

namespace arcprof::formats {

struct ReportFinding {
  std::string sentence;
  std::vector<std::string> command;  // the words after "arcprof"
  bool reads_profile = true;         // so it needs the same profiles and filters
  bool is_minor = false;             // it may be left out where room is short
};

// A few, in the order in which to read them.
std::vector<ReportFinding> find_findings(const Results& results, const Names& names);

}  // namespace arcprof::formats
