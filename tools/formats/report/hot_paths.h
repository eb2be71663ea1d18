// The few call paths with the most time, each as one line: "... > parse > next_token > malloc".
#pragma once

#include <string>
#include <vector>

#include "tools/formats/common/results.h"

namespace arcprof::formats {

struct HotPath {
  std::string text;
  double value = 0;  // the self value of all stacks that end as the text does
  bool estimated = false;
};

// The heaviest first. A path ends where it enters the C or C++ library, and holds all below that.
std::vector<HotPath> find_hot_paths(const Results& results, analysis::NameLength length,
                                    std::size_t columns);

}  // namespace arcprof::formats
