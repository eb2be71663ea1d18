#include "tools/analysis/merge/merged_latency.h"

#include <array>

#include "tools/analysis/merge/merged_fields.h"

namespace arcprof::analysis {
namespace {

using profile::CallPart;
using profile::Histogram;

constexpr std::array<MetricId, 5> kStoredWaitKinds{
    kNone, profile::kLockWaiting, profile::kInputOutputWaiting, profile::kSleeping, profile::kIdle};

void put_whole(Fields& out, double value) {
  out.number(static_cast<Wide>(std::clamp(value, 0.0, static_cast<double>(kMostEvents))));
}

double take_whole(RecordReader& in) { return static_cast<double>(in.number(kMostEvents)); }

void put_histogram(Fields& out, const Histogram& histogram) {
  out.number(histogram.buckets().size());
  for (const Histogram::Bucket& bucket : histogram.buckets())
    put_whole(out.number(bucket.index), bucket.calls);
}

Histogram take_histogram(RecordReader& in) {
  Histogram histogram;
  for (std::uint32_t left = in.number(Histogram::kBuckets); left > 0; --left)
    histogram.add(Histogram::Bucket{in.number(Histogram::kBuckets - 1), take_whole(in)});
  return histogram;
}

void put_parts(Fields& out, std::vector<CallPart> parts) {
  profile::sort_largest_first(parts);
  for (; parts.size() > profile::DurationBand::kMostParts; parts.pop_back()) {
    CallPart& rest = parts[profile::DurationBand::kMostParts - 1];
    rest.function = rest.caller = kNone;
    rest.wait_kind = kNone;
    rest.add(parts.back());
  }
  out.number(parts.size());
  for (const CallPart& part : parts) {
    out.number(plus_one(part.function)).number(plus_one(part.caller));
    for (const double ns : {part.running_ns, part.blocked_ns, part.preempted_ns})
      put_whole(out, ns);
    out.number(std::ranges::find(kStoredWaitKinds, part.wait_kind) - kStoredWaitKinds.begin());
  }
}

std::vector<CallPart> take_parts(RecordReader& in, std::size_t functions) {
  std::vector<CallPart> parts;
  for (std::size_t left = in.number(profile::DurationBand::kMostParts); left > 0; --left) {
    parts.push_back({take_id_or_none<FunctionId>(in, functions),
                     take_id_or_none<FunctionId>(in, functions), take_whole(in), take_whole(in),
                     take_whole(in), kStoredWaitKinds[in.number(kStoredWaitKinds.size() - 1)]});
  }
  return parts;
}

}  // namespace

Fields latency_fields(const profile::Latency& latency) {
  Fields out;
  out.number(plus_one(latency.thread)).number(plus_one(latency.function));
  for (const double calls : {latency.calls, latency.unreturned_calls, latency.drawn_calls})
    put_whole(out, calls);
  put_histogram(out, latency.timed);
  put_histogram(out, latency.estimated);
  out.number(latency.slowest.size());
  for (const profile::SlowCall& call : latency.slowest) {
    put_whole(out, call.duration_ns);
    put_whole(out, call.start_ns);
    out.number(call.pid).number(call.tid).number(plus_one(call.caller));
    put_parts(out.number(pack(call.is_lower_bound)), call.parts);
  }
  out.number(latency.bands.size());
  for (const profile::DurationBand& band : latency.bands)
    put_parts(out.number(band.middle), band.parts);
  return out;
}

profile::Latency take_latency(RecordReader& in, std::size_t threads, std::size_t functions) {
  profile::Latency latency{.thread = take_id<ThreadId>(in, threads),
                           .function = take_id<FunctionId>(in, functions)};
  for (double* calls : {&latency.calls, &latency.unreturned_calls, &latency.drawn_calls})
    *calls = take_whole(in);
  latency.timed = take_histogram(in);
  latency.estimated = take_histogram(in);
  for (std::size_t left = in.number(profile::Latency::kSlowestKept); left > 0; --left) {
    profile::SlowCall call{.duration_ns = take_whole(in), .start_ns = take_whole(in)};
    take(in, call.pid);
    take(in, call.tid);
    call.caller = take_id_or_none<FunctionId>(in, functions);
    take_flags(in, call.is_lower_bound);
    call.parts = take_parts(in, functions);
    latency.keep_if_slow(call);
  }
  for (std::uint32_t left = in.number(profile::DurationBand::kLastMiddle + 1); left > 0; --left) {
    profile::DurationBand& band = latency.band(in.number(profile::DurationBand::kLastMiddle));
    band.parts = take_parts(in, functions);
  }
  return latency;
}

}  // namespace arcprof::analysis
