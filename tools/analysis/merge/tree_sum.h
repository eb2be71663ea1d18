// Sums the call trees of many processes. Time is shared out within each thread, by rules that are
// not linear, so only trees that are past that step can be summed. Values are first rounded to the
// merged file's precision, so that the order of the trees does not change the sums.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <tuple>
#include <utility>

#include "tools/analysis/tree/call_tree.h"
#include "tools/profile/model/interner.h"

namespace arcprof::analysis {

inline constexpr double kStepsInOne = 65536;  // the precision of a merged file

// Adds to a count of all calls. Throws Error before any count could wrap.
void add_calls(std::uint64_t& all, std::uint64_t more);

// All threads of one name in one program.
struct MergedThread {
  std::string program;
  std::string name;
  std::uint64_t pooled = 0;
};

// Nothing in it tells processes apart, and nothing is derived yet.
struct MergedTree : CallTree {
  List<ThreadId, MergedThread> threads{};
};

MergedTree without_processes(const profile::Profile& profile, CallTree tree);

// New ids by old ones.
struct Renumbering {
  List<FunctionId, FunctionId> functions;
  List<LocationId, LocationId> locations;
  profile::MetricMap metrics;

  void apply_to(MergedTree& tree) const;
  void apply_to(ProcessFigures& figures) const;
};

class TreeSum {
 public:
  void add(const MergedTree& tree);
  [[nodiscard]] MergedTree take() && { return std::move(sum_); }

 private:
  MergedTree sum_;
  std::uint64_t calls_ = 0;
  PathMerger paths_;
  std::map<std::pair<std::string, std::string>, ThreadId> thread_ids_;
  llvm::DenseMap<std::uint64_t, LineId> line_ids_;
  llvm::DenseMap<std::uint64_t, Id> latency_ids_;              // by thread and function
  llvm::DenseMap<std::pair<std::uint64_t, Id>, Id> call_ids_;  // by both ends and site
};

// Orders everything by the names of its functions and places, whatever order it was added in.
void sort(MergedTree& tree, const profile::Interner& names);

}  // namespace arcprof::analysis
