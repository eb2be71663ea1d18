// How long a function's single calls took. All its figures are whole numbers, so that a sum does
// not depend on the order of its parts.
#pragma once

#include <cstdint>
#include <vector>

#include "tools/profile/model/ids.h"

namespace arcprof::profile {

// Counts calls in logarithmic buckets of their duration.
class Histogram {
 public:
  // They are much narrower than the runtime's, which are of ticks, so as to add little error.
  static constexpr int kBucketBits = 6;
  static constexpr std::uint32_t kBuckets = 56 << kBucketBits;

  struct Bucket {
    std::uint32_t index = 0;
    double calls = 0;

    [[nodiscard]] double ns() const;  // its middle
  };

  void add(double ns, double calls);
  void add(const Bucket& bucket);
  void add(const Histogram& other, double factor = 1);

  // The shortest first. None is empty.
  [[nodiscard]] const std::vector<Bucket>& buckets() const { return buckets_; }
  [[nodiscard]] double calls() const;
  // The duration of the call with this rank, where 1 is the shortest. 0 if there are no calls.
  [[nodiscard]] double at_rank(double rank) const;

 private:
  std::vector<Bucket> buckets_;
};

// Time inside a call that was spent in one function's own code, or in the libraries below it.
struct CallPart {
  FunctionId function = kNone;  // kNone for many small parts together
  FunctionId caller = kNone;    // of that function
  double running_ns = 0;
  double blocked_ns = 0;
  double preempted_ns = 0;
  MetricId wait_kind = kNone;  // of its blocked time, as Context::wait_kind

  [[nodiscard]] double ns() const { return running_ns + blocked_ns + preempted_ns; }
  void add(const CallPart& other, double factor = 1);
};

// Adds to the part with the same function, caller and kind of wait, or else makes one.
void add_part(std::vector<CallPart>& parts, const CallPart& more, double factor = 1);
CallPart sum_of(const std::vector<CallPart>& parts);
// One part for each function, the largest first, with the caller and kind of its largest.
std::vector<CallPart> by_function(std::vector<CallPart> parts);
void sort_largest_first(std::vector<CallPart>& parts);

struct SlowCall {
  double duration_ns = 0;
  double start_ns = 0;  // from the start of its process
  std::uint32_t pid = 0;
  std::uint32_t tid = 0;
  FunctionId caller = kNone;      // kNone at a thread's root
  bool is_lower_bound = false;    // it was not timed, and this is the part of it that is known
  std::vector<CallPart> parts{};  // they add up to the duration; empty if they are unknown
};

// Where some calls spent their time, whose durations lay within one octave. Only the proportions of
// the parts have a meaning.
struct DurationBand {
  static constexpr std::uint32_t kLastMiddle = 255;
  static constexpr std::size_t kMostParts = 256;  // in a file; the rest become one

  std::uint32_t middle = 0;  // of that octave, in quarters of an octave above 1 ns
  std::vector<CallPart> parts{};

  [[nodiscard]] double ns() const;
};

// The calls of one function on one thread.
struct Latency {
  static constexpr std::size_t kSlowestKept = 10;

  ThreadId thread = kNone;
  FunctionId function = kNone;
  double calls = 0;
  double unreturned_calls = 0;  // that were timed, but have no end
  Histogram timed{};
  // A random sample stands for the untimed calls, or for some of them.
  double drawn_calls = 0;
  Histogram estimated{};
  std::vector<SlowCall> slowest{};    // the slowest first
  std::vector<DurationBand> bands{};  // the shortest first

  [[nodiscard]] double untimed_calls() const;
  DurationBand& band(std::uint32_t middle);
  void keep_if_slow(const SlowCall& call);
  void add(const Latency& other);
  void renumber(const List<FunctionId, FunctionId>& functions);
};

}  // namespace arcprof::profile
