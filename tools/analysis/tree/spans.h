// The spans of a profile: sets of contexts whose time the clock gives only together, because they
// are joined by calls that were not timed. Attribution works on one span at a time.
#pragma once

#include <algorithm>
#include <vector>

#include "tools/profile/model/profile.h"

namespace arcprof::analysis {

// A claim on a span's running time. The claims share that time by their weights.
struct Claim {
  profile::ContextId context;
  const profile::Sample* sample;  // says more exactly where; may be null
  double weight;
  double samples;  // it is as certain as this many; 0 if it needs none
};

// What the samples of some contexts stand for, in CPU time.
struct Weights {
  double program = 0;
  double hooks = 0;    // the inline ones
  double runtime = 0;  // the library that those call
  double samples = 0;
  double runtime_samples = 0;

  void add(const profile::Sample& sample);
  void add(const Weights& others);
  [[nodiscard]] double all() const { return program + hooks + runtime; }
};

struct Span {
  profile::ContextId leader;                // its first context, which is above the others
  std::vector<profile::ContextId> members;  // the others
  double measured_ns = 0;
  double wait_ns = 0;
  double preempted_ns = 0;
  double intervals = 0;
  double untimed_calls = 0;
  Weights weights;

  double running_ns = 0;  // what is left for the program
  double hooks_ns = 0;    // what the inline hooks have taken
  std::vector<Claim> claims;

  void add(const profile::Context& context);
  [[nodiscard]] double waited_ns() const { return std::min(wait_ns, measured_ns); }
  [[nodiscard]] double busy_ns() const { return measured_ns - waited_ns(); }
  [[nodiscard]] double claimed() const;
};

// Where a sample's time belongs.
inline profile::ContextId context_of(const profile::Sample& sample) {
  return sample.callee != profile::kNone ? sample.callee : sample.context;
}

class Spans {
 public:
  explicit Spans(const profile::Profile& profile);

  // In a large tree most contexts are a span by themselves, with no sample. Those are not stored,
  // and for them this gives null.
  [[nodiscard]] Span* find(profile::ContextId context);
  // Stores the span if need be, which moves the others.
  Span& at(profile::ContextId context);
  [[nodiscard]] std::vector<Span>& stored() { return spans_; }

  // Also visits those that are not stored, as temporaries.
  template <typename Visit>
  void for_each(Visit visit) {
    for (const profile::ContextId id : leaders_.ids()) {
      if (Span* span = find(id); span == nullptr) {
        Span alone = span_of_one(id);
        visit(alone);
      } else if (span->leader == id) {
        visit(*span);
      }
    }
  }

  [[nodiscard]] const profile::Profile& profile() const { return profile_; }
  [[nodiscard]] profile::ProcessId process_id(profile::ContextId context) const {
    return profile_.threads[profile_.contexts[context].thread].process;
  }
  [[nodiscard]] const profile::Process& process_of(profile::ContextId context) const {
    return profile_.processes[process_id(context)];
  }

  // These count the calls of a context.
  [[nodiscard]] double timed_calls(profile::ContextId id) const { return calls_[id].timed; }
  [[nodiscard]] double untimed_calls(profile::ContextId id) const { return calls_[id].untimed; }

  // Whether its calls were timed, but samples have shown that the clock cannot tell them from
  // their caller.
  [[nodiscard]] bool is_blurred(profile::ContextId id) const { return blurred_[id]; }

  // The running time of a context that is not the leader, if each call took what the timed ones
  // did.
  [[nodiscard]] double guess_ns(profile::ContextId id) const;

 private:
  struct Calls {
    double timed = 0;
    double untimed = 0;
  };

  void find_leaders();
  [[nodiscard]] Span span_of_one(profile::ContextId context) const;

  const profile::Profile& profile_;
  profile::List<profile::ContextId, profile::ContextId> leaders_;
  profile::List<profile::ContextId, Calls> calls_;
  std::vector<bool> blurred_;
  std::vector<profile::Id> span_ids_;  // only the leaders' are used
  std::vector<Span> spans_;
};

}  // namespace arcprof::analysis
