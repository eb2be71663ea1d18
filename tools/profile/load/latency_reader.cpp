#include "tools/profile/load/latency_reader.h"

#include <algorithm>
#include <cmath>
#include <span>

#include "arcprof/internal/timed_names.h"

namespace arcprof::profile {
namespace {

constexpr std::uint32_t kLastTickBucket =
    format::bucket_of(~std::uint64_t{0} >> 2, format::kBucketBits);
constexpr std::size_t kLargestDurationTable = 128 << 20;
// Far more than a thread can count in a nanosecond, be it calls or nanoseconds.
constexpr double kMostCountedPerNs = 4;

}  // namespace

bool LatencyReader::reads(format::Kind kind) {
  return kind == format::DurationTable::kKind || kind == format::SlowCall::kKind ||
         kind == format::TimedNames::kKind;
}

bool LatencyReader::read(RawRecord& record) {
  return record.kind == format::DurationTable::kKind ? read_table(record)
         : record.kind == format::SlowCall::kKind    ? read_slow_call(record)
                                                     : read_names(record);
}

Latency& LatencyReader::latency_of(ThreadId thread, FunctionId function) {
  Latency& latency = latencies_[{thread, function}];
  latency.thread = thread;
  latency.function = function;
  return latency;
}

double LatencyReader::without_hooks(double ns) const {
  return std::round(std::max(ns - profile_.processes.back().interval_cost_ns, 0.0));
}

// A system site's is that of its parent.
FunctionId LatencyReader::function_at(ContextId context) const {
  if (context >= kDropped) return kNone;
  const Context& found = profile_.contexts[context];
  return found.system_site ? profile_.contexts[found.parent].function : found.function;
}

CallPart LatencyReader::part_in(format::Ref node) const {
  auto context = index_.find<ContextId>(node, format::Kind::kNode);
  if (function_at(context) == kNone) return {};
  const MetricId wait_kind = profile_.contexts[context].wait_kind;
  if (profile_.contexts[context].system_site) context = profile_.contexts[context].parent;
  const Context& frame = profile_.contexts[context];
  // The parent of a shared context is only its first caller.
  return {.function = frame.function,
          .caller = frame.overflow ? kNone : function_at(frame.parent),
          .wait_kind = wait_kind};
}

bool LatencyReader::read_table(RawRecord& record) {
  format::DurationTable table{};
  if (!record.content.take(table) || record.bytes.size() > kLargestDurationTable) return false;
  const auto thread = index_.find<ThreadId>(table.thread, format::Kind::kThread);
  if (thread >= kDropped) return thread == kDropped;
  if ((table.record.flags & format::DurationTable::kFull) != 0) out_of_room_.insert(thread);
  bool sound = true;
  for (format::DurationCounter counter{}; record.content.take(counter);) {
    if (counter.key != 0 && counter.value != 0) sound &= read_counter(thread, counter);
  }
  return sound;
}

bool LatencyReader::read_counter(ThreadId thread, const format::DurationCounter& counter) {
  const auto key = format::DurationKey::unpack(counter.key);
  const Id code = index_.find(key.function, format::Kind::kFunction);
  // A running process may have counted a function that is newer than the copy.
  if (code >= kDropped)
    return code == kDropped || profile_.processes.back().ending != Ending::kNormal;
  if (code_.code(code).kind != Code::Kind::kCounted || key.bucket > kLastTickBucket) return false;
  const double run_ns = profile_.processes.back().elapsed_ns + 1e9;
  const auto value = static_cast<double>(counter.value);
  Latency& latency = latency_of(thread, code_.code(code).function);
  if (key.node <= format::DurationKey::kDrawn) {
    const double ns = time_.in_ns(format::bucket_middle(key.bucket, format::kBucketBits));
    if (value > kMostCountedPerNs * run_ns || ns > 2 * run_ns) return false;
    if (key.node == format::DurationKey::kTimed) latency.timed.add(without_hooks(ns), value);
    if (key.node == format::DurationKey::kEstimated)
      latency.estimated.add(without_hooks(ns), value);
    if (key.node == format::DurationKey::kDrawn) latency.drawn_calls += value;
    return true;
  }
  const std::uint32_t width = key.bucket / format::kStatesInKey;
  const auto state = static_cast<format::ThreadState>(key.bucket % format::kStatesInKey);
  const double ns = std::round(time_.in_ns(counter.value));
  if (width > 62 || ns > kMostCountedPerNs * run_ns) return false;
  CallPart part = part_in(key.node);
  (state == format::ThreadState::kBlocked     ? part.blocked_ns
   : state == format::ThreadState::kPreempted ? part.preempted_ns
                                              : part.running_ns) = ns;
  // The runtime's octave reaches from half of 2^width ticks up to there.
  const double middle = 4 * std::log2(std::max(time_.in_ns(std::uint64_t{1} << width), 2.0)) - 2;
  std::vector<CallPart>& parts =
      latency.band(std::min<std::uint32_t>(std::lround(middle), DurationBand::kLastMiddle)).parts;
  if (parts.size() >= DurationBand::kMostParts) part.function = part.caller = kNone;
  add_part(parts, part);
  return true;
}

bool LatencyReader::read_slow_call(RawRecord& record) {
  format::SlowCall raw{};
  if (!record.content.take(raw)) return false;
  const auto callee = index_.find<ContextId>(raw.node, format::Kind::kNode);
  const auto caller = index_.find<ContextId>(raw.caller, format::Kind::kNode);
  if (raw.ticks == 0 || callee == kDropped) return true;
  const Process& process = profile_.processes.back();
  const double end_ns = time_.since_start(raw.end);
  const double ns = time_.in_ns(raw.ticks);
  if (callee == kNone || caller >= kDropped || profile_.contexts[callee].function == kNone ||
      profile_.contexts[callee].thread != profile_.contexts[caller].thread || ns > end_ns + 1e6 ||
      end_ns > process.elapsed_ns + 1e9) {
    return process.ending != Ending::kNormal;  // it may have been copied while it was rewritten
  }
  // The runtime drops the calls from before a reset only when it needs their room.
  if (snapshot_.window() && raw.end - raw.ticks < snapshot_.window()->times.began) return true;

  SlowCall call{.duration_ns = without_hooks(ns),
                .start_ns = std::round(std::max(end_ns - ns, 0.0)),
                .pid = process.pid,
                .tid = raw.tid,
                .caller = function_at(caller),
                .is_lower_bound = (raw.record.flags & format::SlowCall::kLowerBound) != 0};
  std::uint64_t left = raw.ticks;
  for (const format::TimeInNode& time : raw.parts) {
    if (time.ticks == 0 || time.ticks > left || time.blocked_ticks > time.ticks ||
        time.preempted_ticks > time.ticks - time.blocked_ticks) {
      break;
    }
    left -= time.ticks;
    const auto share = [&](std::uint64_t ticks) {
      return std::round(call.duration_ns * static_cast<double>(ticks) /
                        static_cast<double>(raw.ticks));
    };
    CallPart part = part_in(static_cast<format::Ref>(time.node));
    part.running_ns = share(time.ticks - time.blocked_ticks - time.preempted_ticks);
    part.blocked_ns = share(time.blocked_ticks);
    part.preempted_ns = share(time.preempted_ticks);
    add_part(call.parts, part);
  }
  if (left != 0) call.parts.clear();
  latency_of(profile_.contexts[callee].thread, profile_.contexts[callee].function)
      .keep_if_slow(call);
  const auto start_ns = static_cast<std::uint64_t>(call.start_ns);
  slowest_.push_back({.caller = caller,
                      .callee = callee,
                      .tid = raw.tid,
                      .start_ns = start_ns,
                      .end_ns = std::max<std::uint64_t>(std::llround(end_ns), start_ns),
                      .kept = true,
                      .lower_bound = call.is_lower_bound});
  return true;
}

bool LatencyReader::read_names(RawRecord& record) {
  format::TimedNames raw{};
  std::string_view text;
  if (!record.content.take(raw) || raw.length > 2 * format::TimedNames::kLongest ||
      !record.content.take_bytes(raw.length, text)) {
    return false;
  }
  timed_names::for_each({text.data(), text.data() + text.size()}, [&](timed_names::Name name) {
    profile_.timed_names.emplace(name.begin, name.end);
  });
  return true;
}

// The edges know how many calls there were, and the slowest even if it was too short for a record.
// In return the untimed ones learn their lower bounds.
void LatencyReader::add_edges() {
  std::map<std::pair<ContextId, ContextId>, const TimedCall*> bounds;  // by caller and callee
  for (const TimedCall& call : slowest_) {
    if (!call.lower_bound) continue;
    const TimedCall*& longest = bounds[{call.caller, call.callee}];
    if (longest == nullptr || call.end_ns - call.start_ns > longest->end_ns - longest->start_ns)
      longest = &call;
  }
  for (Edge& edge : std::span(profile_.edges).subspan(mark_.edges)) {
    const Context& callee = profile_.contexts[edge.callee];
    const auto found = latencies_.find({callee.thread, callee.function});
    if (found == latencies_.end()) continue;
    Latency& latency = found->second;
    latency.calls += static_cast<double>(edge.calls);
    if (edge.timed) latency.unreturned_calls += static_cast<double>(edge.calls);
    const double ns = without_hooks(edge.slowest_ns);
    if (ns > 0 && (latency.slowest.empty() || ns > latency.slowest.front().duration_ns)) {
      // Only the longest of these is kept, since an edge does not know its second longest.
      if (latency.slowest.size() == 1 && latency.slowest.front().parts.empty())
        latency.slowest.clear();
      const Thread& thread = profile_.threads[callee.thread];
      latency.keep_if_slow({.duration_ns = ns,
                            .start_ns = std::round(edge.slowest_at_ns),
                            .pid = profile_.processes.back().pid,
                            .tid = thread.pooled > 1 ? 0 : thread.tid,
                            .caller = function_at(edge.caller)});
    }
    if (const auto bound = bounds.find({edge.caller, edge.callee});
        !edge.timed && bound != bounds.end()) {
      edge.slowest_ns = static_cast<double>(bound->second->end_ns - bound->second->start_ns);
      edge.slowest_at_ns = static_cast<double>(bound->second->start_ns);
    }
  }
}

std::vector<TimedCall> LatencyReader::finish() && {
  if (!latencies_.empty()) add_edges();
  for (auto& [key, latency] : latencies_) {
    // Where room ran out, the calls that are missing must not pass for those that never returned.
    latency.unreturned_calls =
        out_of_room_.contains(latency.thread)
            ? 0
            : std::max(latency.unreturned_calls - latency.timed.calls(), 0.0);
    if (latency.calls > 0) profile_.latencies.push_back(std::move(latency));
  }
  return std::move(slowest_);
}

}  // namespace arcprof::profile
