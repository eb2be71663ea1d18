#pragma once

#include <utility>

#include "tools/analysis/filter/filter.h"
#include "tools/analysis/tree/call_tree.h"
#include "tools/analysis/views/call_graph.h"
#include "tools/profile/model/profile.h"

namespace arcprof::formats {

using profile::Id;
using profile::kNone;

// What every output is written from.
struct Results {
  Results(profile::Profile measured, analysis::CallTree attributed,
          const analysis::Filter& filter = {})
      : profile(std::move(measured)),
        tree(std::move(attributed)),
        filtered(analysis::apply_filter(filter, profile, tree)),
        graph(analysis::build_call_graph(profile, tree)) {}

  [[nodiscard]] const profile::Function& function(Id vertex) const {
    return profile.functions[graph.vertices[vertex].function];
  }

  profile::Profile profile;
  analysis::CallTree tree;
  analysis::Filtered filtered;
  analysis::CallGraph graph;
};

}  // namespace arcprof::formats
