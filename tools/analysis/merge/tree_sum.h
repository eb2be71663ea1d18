// Sums call trees, by path from the root. Time is shared out within each thread, by rules that are
// not linear, so only trees that are past that step can be summed. The sums are whole numbers, and
// so do not depend on order or grouping.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

#include "tools/analysis/tree/call_tree.h"
#include "tools/profile/file/merged_records.h"

namespace arcprof::analysis {

using Time = profile::Wide;  // in 1/65536 ns
Time time_of(double ns);
double ns_of(Time time);

// Adds to a count of all calls. Throws Error before any count could wrap.
void add_calls(std::uint64_t& all, std::uint64_t more);

// A CallTree without what can be derived, and with nothing that tells processes apart.
struct SummedTree {
  struct Thread {
    std::string program;
    std::string name;
    std::uint64_t pooled = 0;
    Time overhead = 0;
  };
  struct Node {
    Id thread = kNone;
    Id parent = kNone;
    Id function = kNone;
    bool self_estimated = false;
    bool total_estimated = false;
    std::uint64_t short_calls = 0;  // below the clock's resolution
    std::uint64_t longest_untimed_ns = 0;
  };
  struct Line {
    Id node = kNone;
    Id location = kNone;
    Time running = 0;
    Time wait = 0;
  };
  struct Call {
    Id caller = kNone;
    Id callee = kNone;
    Id site = kNone;
    bool counted = false;
    std::uint64_t count = 0;
    Time total = 0;
    Time slowest = 0;
    Time slowest_at = 0;
  };

  std::vector<Thread> threads;
  std::vector<Node> nodes;  // parents first
  std::vector<Line> lines;
  std::vector<Call> calls;
};

// New ids by old ones.
struct Renumbering {
  std::vector<Id> functions;
  std::vector<Id> locations;
};

inline Id renumber(const std::vector<Id>& ids, Id id) { return id == kNone ? kNone : ids[id]; }
void renumber(SummedTree& tree, const Renumbering& ids);

SummedTree summable(const profile::Profile& profile, const CallTree& tree);

// Adds the nodes, lines, calls and threads' times of `summed` to `tree`, as further threads.
void append(SummedTree summed, std::size_t function_count, CallTree& tree);

class TreeSum {
 public:
  void add(const SummedTree& tree);
  [[nodiscard]] SummedTree take() && { return std::move(sum_); }

 private:
  struct Key {
    Id first;
    Id second;
    Id third;
    bool operator==(const Key&) const = default;
  };
  struct Hash {
    std::size_t operator()(const Key& key) const noexcept;
  };
  using Index = std::unordered_map<Key, Id, Hash>;

  std::vector<Id> add_threads(const SummedTree& tree);
  std::vector<Id> add_nodes(const SummedTree& tree);

  SummedTree sum_;
  std::uint64_t calls_ = 0;
  std::map<std::pair<std::string, std::string>, Id> thread_ids_;
  Index node_ids_;
  Index line_ids_;
  Index call_ids_;
};

}  // namespace arcprof::analysis
