#include "tools/profile/model/latency.h"

#include <algorithm>
#include <cmath>
#include <tuple>

#include "arcprof/internal/latency_format.h"

namespace arcprof::profile {

double Histogram::Bucket::ns() const {
  return static_cast<double>(format::bucket_middle(index, kBucketBits));
}

void Histogram::add(double ns, double calls) {
  const auto whole_ns = static_cast<std::uint64_t>(std::round(std::clamp(ns, 0.0, 0x1p60)));
  add(Bucket{format::bucket_of(whole_ns, kBucketBits), calls});
}

void Histogram::add(const Bucket& bucket) {
  if (bucket.calls <= 0) return;
  const auto place = std::ranges::lower_bound(buckets_, bucket.index, {}, &Bucket::index);
  if (place != buckets_.end() && place->index == bucket.index) {
    place->calls += bucket.calls;
  } else {
    buckets_.insert(place, bucket);
  }
}

void Histogram::add(const Histogram& other, double factor) {
  for (const Bucket& bucket : other.buckets_) add(Bucket{bucket.index, bucket.calls * factor});
}

double Histogram::calls() const {
  double sum = 0;
  for (const Bucket& bucket : buckets_) sum += bucket.calls;
  return sum;
}

double Histogram::at_rank(double rank) const {
  for (const Bucket& bucket : buckets_) {
    rank -= bucket.calls;
    if (rank <= 0) return bucket.ns();
  }
  return buckets_.empty() ? 0 : buckets_.back().ns();
}

void CallPart::add(const CallPart& other, double factor) {
  running_ns += other.running_ns * factor;
  blocked_ns += other.blocked_ns * factor;
  preempted_ns += other.preempted_ns * factor;
}

void add_part(std::vector<CallPart>& parts, const CallPart& more, double factor) {
  const auto same = std::ranges::find_if(parts, [&](const CallPart& part) {
    return part.function == more.function && part.caller == more.caller &&
           part.wait_kind == more.wait_kind;
  });
  (same != parts.end()
       ? *same
       : parts.emplace_back(CallPart{
             .function = more.function, .caller = more.caller, .wait_kind = more.wait_kind}))
      .add(more, factor);
}

CallPart sum_of(const std::vector<CallPart>& parts) {
  CallPart sum;
  for (const CallPart& part : parts) sum.add(part);
  return sum;
}

std::vector<CallPart> by_function(std::vector<CallPart> parts) {
  sort_largest_first(parts);
  std::vector<CallPart> sums;
  for (const CallPart& part : parts) {
    const auto same = std::ranges::find(sums, part.function, &CallPart::function);
    if (same == sums.end()) {
      sums.push_back(part);
    } else {
      same->add(part);
    }
  }
  sort_largest_first(sums);
  return sums;
}

void sort_largest_first(std::vector<CallPart>& parts) {
  std::ranges::sort(parts, {}, [](const CallPart& part) {
    return std::tuple(-part.ns(), part.function, part.caller, part.wait_kind);
  });
}

double DurationBand::ns() const { return std::exp2(middle / 4.0); }

double Latency::untimed_calls() const {
  return std::max(calls - unreturned_calls - timed.calls(), 0.0);
}

DurationBand& Latency::band(std::uint32_t middle) {
  const auto place = std::ranges::lower_bound(bands, middle, {}, &DurationBand::middle);
  return place != bands.end() && place->middle == middle ? *place : *bands.insert(place, {middle});
}

void Latency::keep_if_slow(const SlowCall& call) {
  const auto order = [](const SlowCall& each) {
    return std::tuple(-each.duration_ns, each.start_ns, each.pid, each.tid);
  };
  const auto place = std::ranges::upper_bound(slowest, order(call), {}, order);
  if (place == slowest.end() && slowest.size() == kSlowestKept) return;
  slowest.insert(place, call);
  if (slowest.size() > kSlowestKept) slowest.pop_back();
}

void Latency::add(const Latency& other) {
  calls += other.calls;
  unreturned_calls += other.unreturned_calls;
  timed.add(other.timed);
  drawn_calls += other.drawn_calls;
  estimated.add(other.estimated);
  for (const SlowCall& call : other.slowest) keep_if_slow(call);
  for (const DurationBand& more : other.bands) {
    std::vector<CallPart>& parts = band(more.middle).parts;
    for (const CallPart& part : more.parts) add_part(parts, part);
  }
}

void Latency::renumber(const List<FunctionId, FunctionId>& functions) {
  const auto renumber_all = [&](std::vector<CallPart>& parts) {
    for (CallPart& part : parts) {
      part.function = functions.translate(part.function);
      part.caller = functions.translate(part.caller);
    }
  };
  function = functions[function];
  for (SlowCall& call : slowest) {
    call.caller = functions.translate(call.caller);
    renumber_all(call.parts);
  }
  for (DurationBand& each : bands) renumber_all(each.parts);
}

}  // namespace arcprof::profile
