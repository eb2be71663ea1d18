#include "tools/profile/model/kept_calls.h"

#include <algorithm>
#include <map>
#include <numeric>
#include <tuple>

namespace arcprof::profile {
namespace {

// More than the runtime's own work can add to a call's end or take from its start, as a rule.
constexpr std::uint64_t kUsualDriftNs = 100'000;
constexpr std::uint64_t kDriftPart = 4;

std::uint64_t drift_of(const TimedCall& call) {
  return kUsualDriftNs + (call.end_ns - call.start_ns) / kDriftPart;
}

std::vector<std::size_t> numbers_below(std::size_t count) {
  std::vector<std::size_t> numbers(count);
  std::iota(numbers.begin(), numbers.end(), std::size_t{0});
  return numbers;
}

// A call whose end is on the ring gets its start back. The others are appended.
void add_missing(std::vector<TimedCall>& calls, std::span<const TimedCall> slowest,
                 std::uint64_t ring_start_ns) {
  std::map<std::pair<ContextId, std::uint64_t>, std::size_t> unbegun;  // by callee and end
  for (std::size_t index = 0; index < calls.size(); ++index) {
    if (calls[index].began_earlier) unbegun[{calls[index].callee, ~calls[index].end_ns}] = index;
  }
  for (const TimedCall& call : slowest) {
    if (call.lower_bound || call.end_ns < ring_start_ns) {
      calls.push_back(call);
      continue;
    }
    const auto same = unbegun.lower_bound({call.callee, ~call.end_ns});
    if (call.start_ns >= ring_start_ns || same == unbegun.end()) continue;
    TimedCall& cut = calls[same->second];
    if (cut.callee != call.callee || cut.start_ns != ring_start_ns ||
        cut.end_ns + kUsualDriftNs < call.end_ns) {
      continue;
    }
    cut.start_ns = call.start_ns;
    cut.began_earlier = false;
    cut.kept = true;
  }
}

// A kept call's end is exact, but its duration leaves out the runtime's own work, so its start may
// be late. It is moved back to that of any call which ended inside it.
void cover_inner_calls(std::vector<TimedCall>& calls) {
  std::vector<std::size_t> order = numbers_below(calls.size());
  std::ranges::sort(order, {}, [&](std::size_t index) {
    const TimedCall& call = calls[index];
    return std::tuple(call.end_ns, call.lower_bound, call.kept ? ~Id{call.callee} : 0, ~index);
  });
  std::vector<const TimedCall*> ended;  // and not inside another that has
  for (const std::size_t index : order) {
    TimedCall& call = calls[index];
    const std::uint64_t earliest = call.kept
                                       ? call.start_ns - std::min(call.start_ns, drift_of(call))
                                   : call.began_earlier ? 0
                                                        : call.start_ns;
    for (; !ended.empty() && ended.back()->end_ns > call.start_ns; ended.pop_back()) {
      if (ended.back()->start_ns >= earliest)
        call.start_ns = std::min(call.start_ns, ended.back()->start_ns);
    }
    ended.push_back(&call);
  }
}

// A lower bound may have been taken during a call that it holds, and then lasts to that one's end.
void extend_bounds(std::vector<TimedCall>& calls, const std::vector<std::size_t>& open,
                   const TimedCall& inner) {
  auto outer = open.rbegin();
  while (outer != open.rend() && calls[*outer].end_ns <= inner.start_ns) ++outer;
  const auto first = outer;
  for (; outer != open.rend() && calls[*outer].end_ns < inner.end_ns; ++outer) {
    const TimedCall& call = calls[*outer];
    if (!call.lower_bound || inner.end_ns - call.end_ns > drift_of(call)) return;
  }
  std::for_each(first, outer, [&](std::size_t index) { calls[index].end_ns = inner.end_ns; });
}

}  // namespace

void add_kept_calls(std::vector<TimedCall>& timeline, std::size_t first,
                    std::span<const TimedCall> slowest, std::uint64_t ring_start_ns) {
  if (std::ranges::none_of(slowest, [&](const TimedCall& call) {
        return call.lower_bound || call.start_ns < ring_start_ns;
      })) {
    return;
  }
  std::vector<TimedCall> calls(timeline.begin() + static_cast<std::ptrdiff_t>(first),
                               timeline.end());
  add_missing(calls, slowest, ring_start_ns);
  cover_inner_calls(calls);
  std::vector<std::size_t> order = numbers_below(calls.size());
  std::ranges::sort(order, {}, [&](std::size_t index) {
    const TimedCall& call = calls[index];
    return std::tuple(call.start_ns, ~call.end_ns, !call.lower_bound,
                      call.kept ? Id{call.callee} : Id{kNone}, index);
  });

  // Calls on different fibers may overlap. Then a kept one gives way.
  std::vector<bool> dropped(calls.size());
  std::vector<std::size_t> open;
  for (const std::size_t index : order) {
    const TimedCall& call = calls[index];
    extend_bounds(calls, open, call);
    for (; !open.empty() && calls[open.back()].end_ns < call.end_ns; open.pop_back()) {
      if (calls[open.back()].end_ns <= call.start_ns) continue;
      dropped[calls[open.back()].kept ? open.back() : index] = true;
      if (dropped[index]) break;
    }
    if (!dropped[index]) open.push_back(index);
  }
  timeline.resize(first);
  for (const std::size_t index : order) {
    if (!dropped[index]) timeline.push_back(calls[index]);
  }
}

}  // namespace arcprof::profile
