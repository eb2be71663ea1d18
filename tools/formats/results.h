#pragma once

#include <utility>

#include "tools/analysis/call_graph.h"
#include "tools/analysis/call_tree.h"
#include "tools/profile/profile.h"

namespace arcprof::formats {

using profile::Id;
using profile::kNone;

// What every output is written from.
struct Results {
  Results(profile::Profile measured, analysis::CallTree attributed)
      : profile(std::move(measured)),
        tree(std::move(attributed)),
        graph(analysis::build_call_graph(profile, tree)) {}

  [[nodiscard]] const profile::Function& function(Id vertex) const {
    return profile.functions[graph.vertices[vertex].function];
  }

  profile::Profile profile;
  analysis::CallTree tree;
  analysis::CallGraph graph;
};

}  // namespace arcprof::formats
