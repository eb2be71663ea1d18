// What each function did in one interval, as rates.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "tools/analysis/tree/call_tree.h"

namespace arcprof::analysis {

// Times are in CPUs: 1 is a thread that did nothing else.
struct Rates {
  Id function = kNone;
  std::vector<Id> threads;
  double self = 0;   // running
  double total = 0;  // running, with its callees
  double wait = 0;
  std::optional<double> calls_per_second;  // none if it was only sampled
  bool self_estimated = false;
  bool total_estimated = false;
};

enum class RateOrder : std::uint8_t { kSelf, kTotal, kWait, kCalls };

class Activity {
 public:
  explicit Activity(const profile::Profile& interval);

  [[nodiscard]] const profile::Profile& profile() const { return *profile_; }
  [[nodiscard]] const CallTree& tree() const { return tree_; }

  [[nodiscard]] Rates whole_process() const;
  [[nodiscard]] std::vector<Rates> functions(RateOrder order, bool by_thread) const;
  // Each has the calls and total of its arc with `function`. A thread's root is the caller kNone.
  [[nodiscard]] std::vector<Rates> callers(Id function, RateOrder order) const;
  [[nodiscard]] std::vector<Rates> callees(Id function, RateOrder order) const;

 private:
  [[nodiscard]] std::vector<Rates> neighbours(Id function, RateOrder order, bool of_callers) const;
  void add_calls(Rates& rates, const Call& call) const;

  const profile::Profile* profile_;
  CallTree tree_;
  double interval_ns_;
};

}  // namespace arcprof::analysis
