#include "tools/analysis/tree/callback_paths.h"

#include <algorithm>
#include <cmath>
#include <tuple>

namespace arcprof::analysis {
namespace {

using profile::ContextId;
using profile::FunctionId;
using profile::Id;
using profile::kNone;
using profile::PathFrame;

// Less time than this goes to one way, so that the tree does not grow by contexts times ways.
constexpr double kSmallestPartNs = 100e3;

}  // namespace

CallbackPaths::CallbackPaths(const profile::Profile& profile) : profile_(profile) {
  if (std::ranges::all_of(profile.samples, [](const auto& sample) { return sample.path.empty(); }))
    return;
  find_places();
  add_ways();
  for (Place& place : places_) {
    describe(place);
    if (place.parent != kNone) place.has_gap |= places_[place.parent].has_gap;
  }
}

// The first places are the processes' roots.
void CallbackPaths::find_places() {
  places_.resize(profile_.processes.size());
  llvm::DenseMap<std::uint64_t, Id> children;
  for (const profile::Context& context : profile_.contexts) {
    Id id = context.parent != kNone ? place_ids_[context.parent]
                                    : Id{profile_.threads[context.thread].process};
    if (context.function != kNone) {
      const auto [child, fresh] =
          children.try_emplace(profile::key_of(id, context.function), places_.size());
      if (fresh) places_.push_back({id, context.function});
      id = child->second;
    }
    place_ids_.push_back(id);
  }
}

// Each start of a sample's path that ends in a context is a way to that context.
void CallbackPaths::add_ways() {
  struct Way {
    Id place;
    Path path;
    double weight_ns;
  };
  std::vector<Way> ways;
  llvm::DenseMap<std::tuple<Id, Id, Id>, Id> steps;  // by the step before, site and function
  llvm::DenseMap<std::pair<Id, Id>, Id> way_ids;     // by step and place
  std::vector<Id> chain;
  for (const profile::Sample& sample : profile_.samples) {
    if (sample.path.empty() || sample.weight_ns <= 0) continue;
    for (Id id = place_ids_[sample.context]; places_[id].parent != kNone; id = places_[id].parent)
      chain.push_back(id);
    Id step = 0;
    Id site = kNone;
    for (std::size_t length = 1; !chain.empty(); ++length) {
      const PathFrame& frame = sample.path[length - 1];
      step = steps.try_emplace({step, site, frame.function}, steps.size() + 1).first->second;
      site = frame.location;
      if (!frame.is_context) continue;
      const auto [way, fresh] = way_ids.try_emplace({step, chain.back()}, ways.size());
      if (fresh) ways.push_back({chain.back(), Path(sample.path).first(length), 0});
      ways[way->second].weight_ns += sample.weight_ns;
      chain.pop_back();
    }
  }
  for (const Way& way : ways) places_[way.place].ways.add(way.path, way.weight_ns);
}

void CallbackPaths::describe(Place& place) {
  for (std::size_t index = 0; index < place.ways.size(); ++index) {
    const Path way = place.ways[index];
    const auto start = std::find_if(way.rbegin() + 1, way.rend(), [](const PathFrame& frame) {
                         return frame.is_context;
                       }).base();
    std::vector<FunctionId> gap;
    std::transform(start, way.end() - 1, std::back_inserter(gap),
                   [](const PathFrame& frame) { return frame.function; });
    place.has_gap |= !gap.empty();
    if (index == 0) place.common_gap = gap;
    place.common_gap.erase(std::ranges::mismatch(place.common_gap, gap).in1,
                           place.common_gap.end());
  }
}

const CallbackPaths::Place* CallbackPaths::place_of(ContextId context) const {
  return place_ids_.empty() ? nullptr : &places_[place_ids_[context]];
}

bool CallbackPaths::applies(ContextId context) const {
  const Place* place = place_of(context);
  return place != nullptr && place->has_gap;
}

bool CallbackPaths::is_near(ContextId context) const {
  const Place* place = place_of(context);
  return place != nullptr && (place->has_gap || place->ways.size() != 0);
}

std::span<const FunctionId> CallbackPaths::common_gap(ContextId context) const {
  const Place* place = place_of(context);
  return place != nullptr ? place->common_gap : std::span<const FunctionId>();
}

void CallbackPaths::divide(ContextId context, double ns,
                           llvm::function_ref<void(Path, double)> take) {
  // No sample has met the innermost of these contexts, so no gap is known between them.
  std::vector<PathFrame> unsampled;
  Place* place = &places_[place_ids_[context]];
  for (; place->ways.size() == 0; place = &places_[place->parent])
    unsampled.push_back({{place->function, kNone}, true});
  std::vector<PathFrame> path;
  const auto take_way = [&](Path way, double fraction) {
    path.assign(way.begin(), way.end());
    if (!unsampled.empty()) path.back().location = kNone;
    path.insert(path.end(), unsampled.rbegin(), unsampled.rend());
    take(path, fraction);
  };
  const double parts = std::max(std::floor(ns / kSmallestPartNs), 1.0);
  if (parts >= static_cast<double>(place->ways.size())) {
    for (std::size_t index = 0; index < place->ways.size(); ++index)
      take_way(place->ways[index], place->ways.share(index));
  } else {
    for (auto left = static_cast<std::size_t>(parts); left != 0; --left)
      take_way(place->ways.next(), 1 / parts);
  }
}

}  // namespace arcprof::analysis
