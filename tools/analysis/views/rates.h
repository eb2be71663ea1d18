// What each function did in one interval of a running process.
#pragma once

#include <vector>

#include "tools/analysis/views/call_graph.h"

namespace arcprof::analysis {

// The values are those of the whole interval.
struct Rate : Sum {
  FunctionId function = kNone;
  std::vector<ThreadId> threads{};
};

class Rates {
 public:
  explicit Rates(profile::Profile& interval);

  [[nodiscard]] const profile::Profile& profile() const { return *profile_; }
  [[nodiscard]] const CallGraph& graph() const { return graph_; }

  [[nodiscard]] double per_second(double value) const;

  [[nodiscard]] std::vector<Rate> functions(bool by_thread) const;
  // Each has the figures of its arc with `function`. A thread's root is the caller kNone.
  [[nodiscard]] std::vector<Rate> neighbours(FunctionId function, bool callers) const;

 private:
  const profile::Profile* profile_;
  CallTree tree_;
  CallGraph graph_;
};

}  // namespace arcprof::analysis
