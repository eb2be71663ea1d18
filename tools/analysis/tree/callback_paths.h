// Puts uninstrumented frames between and above the counted ones.
//
// A context knows only its counted callers. Samples tell the ways to it through other code, so its
// time is divided among those. Its calls cannot be divided, and stand on the part that all share:
//
//   contexts           tree
//   work: 20 calls     main > work:          20 calls
//                      main > light > work:  10% of the time
//                      main > heavy > work:  90%
//
// Contexts with the same functions above them pool what is known, so that an OpenMP worker gets the
// ways of the thread that opened its region.
#pragma once

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/STLFunctionalExtras.h>

#include <span>
#include <vector>

#include "tools/profile/model/profile.h"
#include "tools/support/weighted_choice.h"

namespace arcprof::analysis {

class CallbackPaths {
 public:
  using Path = std::span<const profile::PathFrame>;

  explicit CallbackPaths(const profile::Profile& profile);

  // Whether some way to the context passes through uninstrumented code.
  [[nodiscard]] bool applies(profile::ContextId context) const;
  // Whether a way to it or to a descendant may do so.
  [[nodiscard]] bool is_near(profile::ContextId context) const;
  // The frames that all ways have in common, after its parent.
  [[nodiscard]] std::span<const profile::FunctionId> common_gap(profile::ContextId context) const;

  // Calls `take` with each way that gets a fraction of some time in the context.
  void divide(profile::ContextId context, double ns, llvm::function_ref<void(Path, double)> take);

 private:
  // The contexts of one process that have the same functions above them.
  struct Place {
    profile::Id parent = profile::kNone;
    profile::FunctionId function = profile::kNone;
    WeightedChoice<Path> ways{};
    std::vector<profile::FunctionId> common_gap{};
    bool has_gap = false;  // here or above
  };

  void find_places();
  void add_ways();
  static void describe(Place& place);
  [[nodiscard]] const Place* place_of(profile::ContextId context) const;

  const profile::Profile& profile_;
  profile::List<profile::ContextId, profile::Id> place_ids_;  // empty if no sample has a path
  std::vector<Place> places_;
};

}  // namespace arcprof::analysis
