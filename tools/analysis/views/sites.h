// Self values by the place in the user's own code that is to blame for them. A template of the C++
// library that allocates tells nobody anything, so its values go to the line that has called it.
#pragma once

#include <string>
#include <vector>

#include "tools/analysis/tree/call_tree.h"

namespace arcprof::analysis {

struct Site {
  FunctionId function = kNone;
  // Such as "table.cc:90", or "table.cc:90 > slice.h:66" in code that was inlined there, or
  // "table.cc:90 or table.cc:95" if the two cannot be told apart. Empty if unknown.
  std::string line;
  Values values{};
  bool estimated = false;  // its sampled metrics are
};

// Whether it is in the namespaces of the C++ library.
bool is_standard_function(const std::string& symbol);

// Only sites that have some metric besides the standard ones.
std::vector<Site> sum_by_site(const profile::Profile& profile, const CallTree& tree);

// A location as in Site::line.
std::string line_text(const profile::Profile& profile, LocationId location);

}  // namespace arcprof::analysis
