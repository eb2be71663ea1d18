#include "tools/profile/load/work/work_reader.h"

#include <fmt/core.h>

#include <algorithm>
#include <memory>
#include <utility>

#include "tools/profile/load/warn_once.h"
#include "tools/profile/model/work_metrics.h"
#include "tools/support/limits.h"

namespace arcprof::profile {
namespace {

constexpr std::uint64_t kMostRuns = std::uint64_t{1} << 56;

}  // namespace

MetricId WorkReader::declare(std::string_view name) {
  Profile& profile = interner_.profile();
  profile.processes.back().metrics.emplace(name);
  return profile.metrics.declare({.name = std::string(name), .internal = is_line_fact(name)});
}

void WorkReader::sum_calls() {
  const Profile& profile = interner_.profile();
  calls_.resize(profile.contexts.size() - mark_.contexts);
  for (const Edge& edge : std::span(profile.edges).subspan(mark_.edges))
    calls_[edge.callee - mark_.contexts] += edge.calls;
}

bool WorkReader::read(const format::WorkLayout& raw, RawRecord& record) {
  const Id code = index_.find(raw.function, format::Kind::kFunction);
  std::string_view bytes;
  if (code >= kDropped || code_.code(code).kind != Code::Kind::kCounted ||
      !record.content.take_bytes(raw.size, bytes)) {
    return false;
  }
  std::optional<WorkLayout> layout = WorkLayout::parse(bytes);
  if (!layout) return false;
  if (layouts_.empty()) {
    work_ = declare(kWork);
    sum_calls();
  }
  if (layouts_.empty() && with_lines_) {
    line_runs_ = declare(kLineRuns);
    rewritten_ = declare(kRewritten);
    inlined_calls_ = declare(kInlinedCalls);
    uncounted_calls_ = declare(kUncountedCalls);
  }
  index_.add(record.ref, format::WorkLayout::kKind, layouts_.size());
  const FunctionId function = code_.code(code).function;
  Known& known = layouts_.emplace_back(
      Known{std::move(*layout), function, interner_.profile().functions[function].light});
  known.unplaced = counter_at(known, kNone);
  return true;
}

// A light function has no context, so its work stands beside its calls (counted_arcs.h).
Counter WorkReader::counter_at(const Known& known, LocationId location) const {
  if (!known.is_light) return {.location = location};
  return {.below = std::make_shared<std::vector<SampledFrame>>(std::vector<SampledFrame>{
              {interner_.profile().unknown_caller}, {known.function, location}})};
}

bool WorkReader::read(const format::WorkCounters& raw, RawRecord& record) {
  const Profile& profile = interner_.profile();
  const Id id = index_.find(raw.layout, format::WorkLayout::kKind);
  const auto thread = index_.find<ThreadId>(raw.thread, format::Kind::kThread);
  if (id == kNone || thread >= kDropped || raw.size != layouts_[id].layout.counters()) return false;
  Known& known = layouts_[id];
  const ContextId context = known.is_light ? profile.threads[thread].root
                                           : index_.find<ContextId>(raw.node, format::Kind::kNode);
  if (context >= kDropped ||
      (known.is_light ? profile.unknown_caller == kNone
                      : profile.contexts[context].function != known.function))
    return false;
  Runs counters;
  for (std::uint64_t count = 0; counters.size() < raw.size; counters.push_back(count)) {
    if (!record.content.take(count) || count > kMostRuns) return false;
  }
  const std::uint64_t calls = calls_[context - mark_.contexts];
  if (calls > kMostRuns) return false;
  if (calls == 0 && std::ranges::count(counters, 0) == std::ssize(counters)) return true;

  threads_.insert(thread);
  const Runs runs = known.layout.derive(counters, calls);
  if (!with_lines_ || known.layout.places() == 0 || profile.counters.size() > kMostCounters) {
    add(context, known.unplaced, work_, known.layout.work_in(runs));
    return true;
  }
  if (known.places.empty()) find_places(known, context);
  for (std::span items = known.layout.items(); !items.empty();) {
    const auto end = std::ranges::upper_bound(items, items[0].place, {}, &WorkLayout::Item::place);
    add_place(known, {items.begin(), end}, runs, context);
    items = {end, items.end()};
  }
  return true;
}

void WorkReader::add(ContextId context, Counter place, MetricId metric, double value) {
  if (value == 0) return;
  place.context = context;
  place.metric = metric;
  place.value = value;
  interner_.profile().counters.push_back(std::move(place));
}

// One context is enough to tell which lines have code.
void WorkReader::find_places(Known& known, ContextId context) {
  for (Id place = 0; place < known.layout.places(); ++place)
    known.places.push_back(counter_at(known, interner_.location(known.layout.location_of(place))));
  const MetricId has_code = declare(kHasCode);
  Id last = kNone;
  for (const WorkLayout::Item& item : known.layout.items()) {
    if (item.place != kNone && item.shows_line() && std::exchange(last, item.place) != item.place)
      add(context, known.places[item.place], has_code, 1);
  }
}

void WorkReader::add_place(const Known& known, std::span<const WorkLayout::Item> items,
                           const Runs& runs, ContextId context) {
  using format::WorkItem;
  const Counter& place = items[0].place != kNone ? known.places[items[0].place] : known.unplaced;
  double work = 0;
  double busiest = 0;
  double calls = 0;
  bool is_rewritten = false;
  bool is_uncounted = false;
  for (const WorkLayout::Item& item : items) {
    const auto count = static_cast<double>(runs[item.edge]);
    if (count == 0) continue;
    if (item.is_code()) work += count * static_cast<double>(item.value);
    if (item.shows_line()) busiest = std::max(busiest, count);
    if (item.kind == WorkItem::kInlinedCall) calls += count;
    is_rewritten |= item.kind == WorkItem::kRewrittenLine;
    is_uncounted |= item.kind == WorkItem::kUncountedCall;
    if (item.kind == WorkItem::kCall && !known.is_light)
      sites_.push_back({context, known.layout.callee_of(item), place.location, runs[item.edge]});
  }
  add(context, place, work_, work);
  add(context, place, line_runs_, busiest);
  add(context, place, inlined_calls_, calls);
  add(context, place, rewritten_, is_rewritten ? 1 : 0);
  add(context, place, uncounted_calls_, is_uncounted ? 1 : 0);
}

void WorkReader::finish() {
  if (layouts_.empty()) return;
  Profile& profile = interner_.profile();
  place_calls(std::move(sites_), profile, mark_);
  if (threads_.size() > 1 &&
      (code_.switches_stacks() ||
       std::ranges::any_of(std::span(profile.contexts).subspan(mark_.contexts),
                           &Context::switched))) {
    warn_once(
        interner_.profile(),
        "The program has fibers and several threads. If a fiber moves to another thread, the calls "
        "that it has open share their counters with the old one, and their work may be wrong. Keep "
        "each fiber on one thread for exact figures.");
  }
  if (with_lines_ && profile.counters.size() > kMostCounters) {
    warn_once(
        interner_.profile(),
        fmt::format(
            "There are more than {} million figures by context and line, so later contexts have no "
            "lines, and counts by line are too low. Work by function holds. Name fewer profiles, "
            "or build with --light as well.",
            kMostCounters / 1'000'000));
  }
}

}  // namespace arcprof::profile
