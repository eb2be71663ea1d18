// Sums a tree's nodes by a key: their function, thread, object or anything else. Self values simply
// add up. A total counts only where no ancestor has the same key, so that recursion counts once.
#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>

#include <cstdint>
#include <vector>

#include "tools/analysis/tree/tree.h"

namespace arcprof::analysis {

struct Sum : Tally {
  NodeId first = kNone;  // its first node, which tells whatever the key was made from
  Values self;
  Values total;
  // The true running time lies this near to the estimate, 95 times in 100. 0 if it is no estimate.
  double self_error_ns = 0;
  double total_error_ns = 0;
};

inline constexpr std::uint64_t kLeaveOut = ~std::uint64_t{0};  // the key of a node in no sum

// Finding the nodes whose totals count takes a walk of the tree, which all but the first spare.
enum class Totals : std::uint8_t {
  kOfKey,
  kOfFunction,  // for a key that nested nodes share just when they share their function
  kOfNode,      // for a key that no two nodes share
  kNotNeeded,
};

// In the order of their first nodes.
std::vector<Sum> sum_by(const Tree& tree, llvm::function_ref<std::uint64_t(NodeId)> key_of_node,
                        Totals totals = Totals::kOfKey);

}  // namespace arcprof::analysis
