// What `arcprof check` prints.
#pragma once

#include <string>
#include <vector>

#include "tools/analysis/budget/findings.h"
#include "tools/formats/common/results.h"

namespace arcprof::formats {

// A line that starts with the rule's place, as a compiler's message does, then any paths.
std::string finding_text(const std::string& budget, const analysis::Rule& rule,
                         const analysis::Finding& finding, const Results& results,
                         const std::vector<analysis::FunctionName>& names);

}  // namespace arcprof::formats
