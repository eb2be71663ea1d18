#include "tools/profile/load/heap_reader.h"

#include <algorithm>
#include <cmath>
#include <memory>

#include "tools/profile/load/code_reader.h"
#include "tools/profile/load/warn_once.h"

namespace arcprof::profile {
namespace {

using format::Heap;
using format::HeapSite;

constexpr std::uint64_t kMostAllocations = std::uint64_t{1} << 52;
constexpr std::uint64_t kMostAllocatedBytes = std::uint64_t{1} << 62;
constexpr std::uint64_t kMostHeldBytes = std::uint64_t{1} << 48;
// Samples are stretched to make up the exact total. Past this they are too few to say whose it is.
constexpr double kMostStretch = 1.5;

bool is_count(std::string_view metric) { return !metric.ends_with("-bytes"); }

// As with contexts, what the system's libraries allocate is their caller's.
void drop_system_frames(const Profile& profile, std::vector<SampledFrame>& frames) {
  const auto is_own = [&](const SampledFrame& frame) {
    const ObjectId object = profile.functions[frame.function].object;
    return object != kNone && profile.objects[object].path != kUnknownObject &&
           !is_system_library(profile.objects[object].path);
  };
  const auto last = std::find_if(frames.rbegin(), frames.rend(), is_own);
  if (last != frames.rend()) frames.erase(last.base(), frames.end());
}

}  // namespace

bool HeapReader::read(const Heap& raw, RawRecord& /*record*/) {
  if (heap_) return false;
  heap_ = raw;
  return true;
}

std::optional<Counter> HeapReader::place_of_stack(format::Ref stack, ContextId context) {
  if (const auto known = stacks_.find(stack); known != stacks_.end())
    return known->second.context == context ? std::optional(known->second) : std::nullopt;
  std::optional<Sample> sample = samples_.stack_at(stack);
  if (!sample || sample->context != context) return std::nullopt;
  const Profile& profile = interner_.profile();
  Counter place{context, sample->callee == kNone ? sample->location : kNone};
  if (profile.contexts[frame_of(profile, context)].parent == kNone) {
    drop_system_frames(profile, sample->below);
    place.below = std::make_shared<std::vector<SampledFrame>>(std::move(sample->below));
  }
  return stacks_[stack] = place;
}

bool HeapReader::read(const HeapSite& raw, RawRecord& /*record*/) {
  const auto context = index_.find<ContextId>(raw.node, format::Kind::kNode);
  const Id module = index_.find(raw.object, format::Kind::kObject);
  if (!heap_ || context >= kDropped || (raw.object != 0 && module == kNone) ||
      raw.halvings > HeapSite::kMostHalvings ||
      std::max(raw.allocations, raw.held_blocks) > kMostAllocations ||
      raw.bytes > kMostAllocatedBytes || std::max(raw.held, raw.held_at_peak) > kMostHeldBytes) {
    return false;
  }
  const bool is_reset = heap_->resets != heap_->resets_done;
  const std::uint64_t held = is_reset ? 0 : raw.held;
  const std::uint64_t blocks = is_reset ? 0 : raw.held_blocks;
  // In a running process, the peak may have risen while the sites were being copied.
  const std::uint64_t at_peak =
      !is_reset && raw.noted_peak >= heap_->peak ? raw.held_at_peak : held;
  if (raw.allocations == 0 && blocks == 0 && at_peak == 0) return true;

  Site site{{context},
            {static_cast<double>(raw.allocations), static_cast<double>(raw.bytes),
             static_cast<double>(at_peak), static_cast<double>(held),
             static_cast<double>(std::min(raw.short_lived, raw.allocations)),
             static_cast<double>(blocks)},
            std::ldexp(1, static_cast<int>(raw.halvings)) - 1};
  const Profile& profile = interner_.profile();
  const bool is_passed_over = (raw.record.flags & HeapSite::kPassedOver) != 0;
  if (raw.stack != 0) {
    const std::optional<Counter> place = place_of_stack(raw.stack, context);
    if (!place) return false;
    site.place = *place;
  } else if (module != kNone) {
    site.place.location = resolver_.location_of({module, raw.return_address - 1});
  } else if (!is_passed_over && profile.contexts[frame_of(profile, context)].parent == kNone) {
    site.place.below = std::make_shared<std::vector<SampledFrame>>(
        1, SampledFrame{interner_.placeholder(kIncompleteStack, interner_.object(kUnknownObject))});
  }
  (is_passed_over ? passed_over_ : sites_).push_back(std::move(site));
  return true;
}

// What sampling has passed over is known exactly, and is shared out by the samples' weights.
void HeapReader::add_counters(std::size_t figure) {
  Profile& profile = interner_.profile();
  const auto declare = [&](const Metric& metric) {
    profile.processes.back().metrics.insert(metric.name);
    return profile.metrics.declare(metric);
  };
  const auto add = [&](Counter counter, MetricId metric, double value) {
    counter.metric = metric;
    counter.value = value;
    if (value > 0) profile.counters.push_back(std::move(counter));
  };
  const std::string_view name = kHeapMetrics[figure];
  const bool is_sampled = !passed_over_.empty();
  const MetricId metric =
      declare({std::string(name), is_count(name) ? Unit::kCount : Unit::kBytes, is_sampled});
  const MetricId variance =
      is_sampled ? declare({.name = variance_of(name), .internal = true}) : kNone;

  double passed_over = 0;
  double expected = 0;
  for (const Site& site : passed_over_) passed_over += site.figures[figure];
  for (const Site& site : sites_) expected += site.stands_for * site.figures[figure];
  const bool is_shared_out = passed_over <= kMostStretch * expected;
  const double stretch = !is_shared_out ? 1 : expected > 0 ? passed_over / expected : 0;
  for (const Site& site : sites_) {
    const double own = site.figures[figure];
    const double weight = 1 + stretch * site.stands_for;
    add(site.place, metric, weight * own);
    const double usual = is_count(name) ? 1 : site.figures[1] / std::max(site.figures[0], 1.0);
    if (is_sampled) add(site.place, variance, weight * (weight - 1) * own * usual);
  }
  if (is_shared_out) return;
  const auto unknown = std::make_shared<std::vector<SampledFrame>>(
      1, SampledFrame{interner_.placeholder("[not sampled]", interner_.object(kUnknownObject))});
  for (Site& site : passed_over_) {
    site.place.below = unknown;
    add(site.place, metric, site.figures[figure] * (1 - expected / passed_over));
  }
}

void HeapReader::finish() {
  if (!heap_) return;
  if ((heap_->flags & Heap::kHidden) != 0) {
    return warn_once_of_program(
        interner_.profile(),
        "The heap of {} could not be recorded, because it has a malloc of its own. Link its "
        "allocator as a shared library, or build it without one.");
  }
  if ((heap_->flags & Heap::kStopped) != 0) {
    return warn_once_of_program(
        interner_.profile(),
        "The heap profile of {} broke off, and is left out. Memory or disk space ran out, or a "
        "signal handler interrupted an allocation and did not return.");
  }
  if ((heap_->flags & Heap::kBypassed) != 0) {
    warn_once_of_program(
        interner_.profile(),
        "{} also calls an allocator by its own names, such as mallocx or tc_malloc. Those calls "
        "are "
        "not seen, so allocations may be too few, and leaks too many.");
  }
  if ((heap_->flags & Heap::kMissed) != 0) {
    warn_once_of_program(
        interner_.profile(),
        "A signal handler of {} has interrupted the allocator, and then used it or jumped out of "
        "it. "
        "Some allocations and frees are missing.");
  }
  for (std::size_t figure = 0; figure < kHeapMetrics.size(); ++figure) add_counters(figure);
}

void mark_heap_without_contexts(Profile& profile) {
  const auto has_function = [](const Context& context) { return context.function != kNone; };
  if (std::ranges::any_of(profile.contexts, has_function)) return;
  for (Metric& metric : profile.metrics) metric.sampled |= is_heap_metric(metric.name);
}

}  // namespace arcprof::profile
