// --thread, --focus and --hide. They are applied once, and every output reads what is left.
#pragma once

#include <string>
#include <vector>

#include "tools/analysis/tree/call_tree.h"
#include "tools/profile/model/profile.h"

namespace arcprof::analysis {

// Applied in this order. Each list is of alternatives, as patterns.h reads them.
struct Filter {
  std::vector<std::string> threads{};
  std::vector<std::string> focus{};  // keep only the stacks that pass through these functions
  std::vector<std::string> hide{};   // give these functions' time and callees to their callers

  [[nodiscard]] bool empty() const { return threads.empty() && focus.empty() && hide.empty(); }
};

// What a filter has done.
struct Filtered {
  Filter filter{};
  std::vector<std::string> notes{};  // sentences that say what the figures now mean
  std::vector<bool> threads{};       // indexed like Profile::threads; empty if all are kept

  [[nodiscard]] bool has_thread(ThreadId thread) const {
    return threads.empty() || threads[thread];
  }
};

// Rewrites the tree and Profile::timeline. Siblings may then share a function. Adds to the
// profile's warnings, and throws Error if nothing would be left.
Filtered apply_filter(const Filter& filter, profile::Profile& profile, CallTree& tree);

}  // namespace arcprof::analysis
