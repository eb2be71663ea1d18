// Which functions' hooks cost the most.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "tools/analysis/tree/call_tree.h"

namespace arcprof::analysis {

// Of all functions with one symbol, since a rule cannot tell them apart.
struct HookCost {
  std::string symbol;
  std::string name;
  std::uint64_t calls = 0;
  double ns = 0;
};

struct Exclusions {
  std::vector<HookCost> functions;  // the costliest first
  double ns = 0;                    // of those
  double all_ns = 0;                // of all hooks
};

// The fewest functions whose hooks make up nearly all of the cost, as estimated from their counts.
// One that is seldom called is never among them.
Exclusions choose_exclusions(const profile::Profile& profile, const CallTree& tree);

}  // namespace arcprof::analysis
