#include "tools/profile/load/tree_reader.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <span>

#include "arcprof/internal/baseline.h"
#include "tools/support/limits.h"

namespace arcprof::profile {
namespace {

using format::Kind;
using format::Ref;

// The runtime calibrates at the exit, and otherwise when it notices that its age has tripled.
constexpr double kSlackAtExitNs = 1e9;
constexpr double kMostAgeOverCalibration = 4;
constexpr double kLongestUnnoticedNs = 24 * 3600e9;

MetricId wait_metric(const format::Node& site) {
  constexpr std::array<MetricId, abi::kWaitKinds> kMetrics{kNone, kLockWaiting, kInputOutputWaiting,
                                                           kSleeping, kIdle};
  const unsigned kind = site.record.flags >> format::Node::kWaitShift;
  return kind < kMetrics.size() ? kMetrics[kind] : kNone;
}

}  // namespace

bool TreeReader::drop(const RawRecord& record) {
  index_.add(record.ref, record.kind, kDropped);
  return true;
}

bool TreeReader::read(const format::Thread& raw, RawRecord& record) {
  if ((raw.flags & format::Thread::kCalibration) != 0) return drop(record);
  index_.add(record.ref, Kind::kThread, profile_.threads.size());
  Thread& thread = profile_.threads.emplace_back();
  thread.process = profile_.processes.last_id();
  thread.tid = raw.tid;
  thread.name = text_of(raw.name);
  thread.pooled = raw.pooled;
  thread.unsampled = (raw.flags & format::Thread::kUnsampled) != 0;
  thread.paced = (raw.flags & format::Thread::kPaced) != 0;
  thread.overhead_ns = time_.in_ns(raw.overhead_ticks);
  threads_.push_back({raw, Cursor(record.bytes)});

  return true;
}

bool TreeReader::read(const format::Node& raw, RawRecord& record) {
  Context context;
  context.thread = index_.find<ThreadId>(raw.thread, Kind::kThread);
  if (context.thread >= kDropped) return context.thread == kDropped && drop(record);
  const ContextId id(profile_.contexts.size());
  context.system_site = (raw.record.flags & format::Node::kSystemSite) != 0;
  if (context.system_site) context.wait_kind = wait_metric(raw);
  context.overflow = (raw.record.flags & format::Node::kOverflow) != 0;
  context.called_back = (raw.record.flags & format::Node::kCalledBack) != 0;
  context.switched = (raw.record.flags & format::Node::kSwitched) != 0;
  context.merged = context.overflow && (raw.record.flags & format::Node::kMerged) != 0;
  Id code = kNone;
  if (raw.parent == 0) {
    if (profile_.threads[context.thread].root != kNone || raw.record.flags != 0) return false;
    profile_.threads[context.thread].root = id;
  } else {
    context.parent = index_.find<ContextId>(raw.parent, Kind::kNode);
    if (context.parent >= kDropped || profile_.contexts[context.parent].thread != context.thread)
      return false;
    if (!context.system_site) {
      code = index_.find(raw.function, Kind::kFunction);
      if (code >= kDropped || code_.code(code).kind != Code::Kind::kCounted) return false;
      context.function = code_.code(code).function;
      profile_.processes.back().has_contexts = true;
    }
  }
  context.intervals = raw.intervals;
  context.measured_ns = time_.in_ns(raw.ticks);
  context.wait_ns = static_cast<double>(raw.wait_ns);
  threads_[context.thread - first_thread_].accounted_ns += context.measured_ns;
  profile_.contexts.push_back(context);
  code_of_context_.push_back(code);
  index_.add(record.ref, Kind::kNode, id);
  return true;
}

bool TreeReader::read(const format::Slots& /*raw*/, RawRecord& record) {
  if (record.bytes.size() > kLargestSlotsRecord) return false;
  for (format::Slot slot{}; record.content.take(slot);) {
    if (slot.key != format::Slot::kRowHead && slot.calls != 0)
      slots_.emplace_back(slot.target, slot.calls);
  }
  return true;
}

bool TreeReader::read(const format::Edge& raw, RawRecord& record) {
  Edge edge;
  edge.caller = index_.find<ContextId>(raw.caller, Kind::kNode);
  edge.callee = index_.find<ContextId>(raw.callee, Kind::kNode);
  if (edge.caller == kDropped && edge.callee == kDropped) return drop(record);
  if (edge.caller >= kDropped || edge.callee >= kDropped) return false;
  const Context& callee = profile_.contexts[edge.callee];
  if (callee.thread != profile_.contexts[edge.caller].thread || callee.parent == kNone)
    return false;
  const Id code = code_of_context_[edge.caller - first_context_];
  if (raw.return_address != 0 && code != kNone) {
    const Address start = code_.code(code).start;
    edge.site = resolver_.location_of({start.module, start.offset + raw.return_address - 1});
  }
  edge.calls = raw.calls;
  edge.duration_ns = time_.in_ns(raw.ticks);
  if (callee.system_site) {
    edge.wait_ns = std::min(static_cast<double>(raw.wait_ns), edge.duration_ns);
  } else if (raw.slowest_ticks == format::kSlowestUnknown) {
    if (edge.calls != 0) slowest_unknown_.insert(callee.function);
  } else {
    edge.slowest_ns = time_.in_ns(raw.slowest_ticks);
    edge.slowest_at_ns = time_.since_start(raw.slowest_at);
  }
  index_.add(record.ref, Kind::kEdge, profile_.edges.size());
  profile_.edges.push_back(edge);
  return true;
}

bool TreeReader::read(const format::Probe& raw, RawRecord& /*record*/) {
  const Id edge = index_.find(raw.edge, Kind::kEdge);
  if (edge >= kDropped || raw.calls == 0) return edge != kNone;
  Probe probe;
  probe.callee = profile_.edges[edge].callee;
  probe.calls = static_cast<double>(raw.calls);
  const double mean = static_cast<double>(raw.ticks) / probe.calls;
  const double variance = static_cast<double>(raw.squared_ticks) / probe.calls - mean * mean;
  probe.mean_ns = mean * time_.in_ns(1);
  probe.deviation_ns = std::sqrt(std::max(variance, 0.0)) * time_.in_ns(1);
  if (raw.samples != 0)
    probe.short_share = std::min(static_cast<double>(raw.short_samples) / raw.samples, 1.0);
  profile_.probes.push_back(probe);
  return true;
}

bool TreeReader::read_part_of_wait(const format::Sample& raw) {
  const auto id = index_.find<ContextId>(raw.node, Kind::kNode);
  if (id >= kDropped) return id == kDropped;
  Context& context = profile_.contexts[id];
  ((raw.flags & format::Sample::kPreempted) != 0 ? context.preempted_ns : context.placed_wait_ns) +=
      static_cast<float>(raw.weight_ns);
  return true;
}

std::size_t TreeReader::finish(std::uint64_t unread, std::uint64_t unwritten) {
  std::size_t damaged = 0;
  std::vector<std::pair<Id, std::uint64_t>> untimed;
  for (const auto& [ref, calls] : slots_) {
    const Id timed = index_.find(ref, Kind::kEdge);
    const std::uint64_t offset = Ref{ref - header_.first_ref} * format::kUnit;
    if (timed < kDropped) untimed.emplace_back(timed, calls);
    if (timed == kNone && (offset < unread || offset >= unwritten)) ++damaged;
  }
  // So that the untimed calls from one context to another become one edge.
  std::ranges::sort(untimed, {}, [&](const auto& slot) {
    return std::pair(profile_.edges[slot.first].callee, profile_.edges[slot.first].caller);
  });
  for (const auto& [timed, calls] : untimed) damaged += add_untimed_calls(timed, calls) ? 0 : 1;

  std::ranges::sort(untimed_callees_);
  forget_doubtful_slowest_calls();
  damaged += find_run_length() ? 0 : 1;
  for (std::size_t index = 0; index < threads_.size(); ++index)
    find_open_frame(ThreadId(first_thread_ + index), threads_[index].raw);
  return damaged;
}

bool TreeReader::add_untimed_calls(Id timed, std::uint64_t calls) {
  Edge edge;
  edge.caller = profile_.edges[timed].caller;
  edge.callee = profile_.edges[timed].callee;
  edge.timed = false;
  edge.calls = calls;
  Edge& last = profile_.edges.back();
  if (!last.timed && last.caller == edge.caller && last.callee == edge.callee) {
    if (last.calls + calls < calls) return false;
    last.calls += calls;
  } else {
    profile_.edges.push_back(edge);
    untimed_callees_.emplace_back(edge.caller, profile_.contexts[edge.callee].function,
                                  edge.callee);
  }
  return true;
}

void TreeReader::forget_doubtful_slowest_calls() {
  if (slowest_unknown_.empty()) return;
  for (Edge& edge : std::span(profile_.edges).subspan(first_edge_)) {
    if (slowest_unknown_.contains(profile_.contexts[edge.callee].function))
      edge.slowest_ns = edge.slowest_at_ns = 0;
  }
}

ContextId TreeReader::untimed_callee(ContextId caller, FunctionId function) const {
  const auto after =
      std::ranges::upper_bound(untimed_callees_, std::tuple(caller, function, ContextId()));
  if (after == untimed_callees_.begin()) return kNone;
  const auto [its_caller, its_function, callee] = *std::prev(after);
  return its_caller == caller && its_function == function ? callee : kNone;
}

// Returns false if it had to pass over an impossible clock reading.
bool TreeReader::find_run_length() {
  double& elapsed_ns = profile_.processes.back().elapsed_ns;
  bool possible = true;
  const auto extend = [&](std::uint64_t tick, double latest_ns) {
    const double ns = time_.since_start(tick);
    if (ns > std::min(latest_ns, kLongestRunNs)) {
      possible = false;
    } else {
      elapsed_ns = std::max(elapsed_ns, ns);
    }
  };
  extend(header_.exit_tick, time_.calibrated_ns() + kSlackAtExitNs);
  const double noticed_ns =
      kMostAgeOverCalibration * time_.calibrated_ns() +
      (header_.ending == format::Ending::kExit ? kSlackAtExitNs : kLongestUnnoticedNs);
  double busiest_ns = 0;
  for (const ThreadRecord& thread : threads_)
    busiest_ns = std::max(busiest_ns, thread.accounted_ns);
  for (ThreadRecord& thread : threads_) {
    // A running thread has gone on since its record was read, and its nodes show that.
    format::Thread now = thread.raw;
    thread.bytes.take(now);
    extend(now.last_tick, noticed_ns + busiest_ns);
  }
  if (!possible) elapsed_ns = std::max(elapsed_ns, time_.calibrated_ns());
  return possible;
}

void TreeReader::find_open_frame(ThreadId thread, const format::Thread& raw) {
  if (raw.current == 0) return;
  const auto ref = static_cast<Ref>((raw.current - header_.base_address) / format::kUnit);
  const auto open = index_.find<ContextId>(ref, Kind::kNode);
  if (open >= kDropped || profile_.contexts[open].thread != thread) return;
  profile_.threads[thread].open = open;
  if ((raw.flags & format::Thread::kRunnable) != 0)
    profile_.contexts[open].preempted_ns += static_cast<float>(raw.exit_wait_ns);
}

}  // namespace arcprof::profile
