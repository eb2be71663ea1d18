// What the trees from the top down and from the bottom up have in common.
#pragma once

#include <cstddef>
#include <string>

#include "tools/formats/report/report.h"

namespace arcprof::formats {

inline constexpr char kRecursionNote[] =
    "(* recursive: one line may hold the calls at every depth)";

// How many contexts to show.
std::size_t contexts_to_show(const ReportOptions& options);

// For each node of the tree that merge_threads() has made: some of its calls found its function on
// the stack. `merged_ids` are those that it gave.
List<NodeId, bool> find_recursive(const analysis::CallTree& tree,
                                  const List<NodeId, NodeId>& merged_ids);

class Indenter {
 public:
  Indenter(const Terminal& terminal, std::size_t greatest_depth);

  // Where there is no more room, the depth is given as a number.
  [[nodiscard]] std::string operator()(std::size_t depth) const;

 private:
  std::size_t deepest_;
  std::size_t step_;
};

}  // namespace arcprof::formats
