#pragma once

#include <string>
#include <vector>

#include "tools/analysis/diff/regression_checks.h"

namespace arcprof::formats {

std::string diff_json(const analysis::Comparison& comparison,
                      const std::vector<analysis::Verdict>& verdicts);

}  // namespace arcprof::formats
