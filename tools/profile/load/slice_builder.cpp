#include "tools/profile/load/slice_builder.h"

#include <algorithm>
#include <numeric>
#include <tuple>

namespace arcprof::profile {
namespace {

// A search that is longer gives up, so that a damaged file cannot take for ever.
constexpr std::size_t kLongestSearch = 1024;

std::uint64_t identity(ContextId callee, std::uint32_t name) {
  return std::uint64_t{callee} << 32 | name;
}

}  // namespace

void SliceBuilder::advance(std::uint64_t ns) { now_ns_ = std::max(now_ns_, ns); }

void SliceBuilder::begin(const Edge& edge, std::uint32_t name) {
  levels_.push_back({static_cast<Id>(calls_.size()), name, now_ns_});
  calls_.push_back({edge.caller, edge.callee, tid_, now_ns_, now_ns_});
}

std::size_t SliceBuilder::level_of(ContextId callee, std::uint32_t name) const {
  for (std::size_t level = levels_.size() - 1;
       level != 0 && levels_.size() - level < kLongestSearch; --level) {
    if (levels_[level].name == name && calls_[levels_[level].call].callee == callee) return level;
  }
  return 0;
}

// Recursion folds, so only the set of functions above a context is exact.
bool SliceBuilder::is_on_stack(ContextId callee, ContextId context) const {
  for (std::size_t steps = 0; context != kNone; context = profile_.contexts[context].parent) {
    const Context& frame = profile_.contexts[context];
    if (frame.function == profile_.contexts[callee].function || frame.overflow ||
        ++steps == kLongestSearch)
      return true;
  }
  return false;
}

void SliceBuilder::abandon_above(std::size_t level) {
  for (; levels_.size() > level + 1; levels_.pop_back()) {
    TimedCall& call = calls_[levels_.back().call];
    call.end_ns = now_ns_;
    call.unfinished = true;
    abandoned_.insert(identity(call.callee, levels_.back().name));
  }
}

void SliceBuilder::abandon_until(ContextId context) {
  std::size_t level = levels_.size() - 1;
  while (level != 0 && !is_on_stack(calls_[levels_[level].call].callee, context)) --level;
  abandon_above(level);
}

void SliceBuilder::end(const Edge& edge, std::uint32_t name) {
  if (const std::size_t level = level_of(edge.callee, name)) {
    abandon_above(level);
    calls_[levels_.back().call].end_ns = now_ns_;
    levels_.pop_back();
    return;
  }
  abandon_until(edge.caller);
  // Either its fiber has been resumed, or it began before the first event.
  const bool resumed = abandoned_.erase(identity(edge.callee, name)) != 0 || levels_.size() > 1;
  std::uint64_t& since_ns = levels_.back().since_ns;
  const std::uint64_t start_ns = resumed ? since_ns : first_ns_;
  if (start_ns < since_ns) since_ns = now_ns_;
  unbegun_.push_back({edge.caller, edge.callee, tid_, start_ns, now_ns_, /*began_earlier=*/true});
}

void SliceBuilder::move_to(ContextId context, std::uint32_t name) {
  if (const std::size_t level = name != 0 ? level_of(context, name) : 0) {
    abandon_above(level);
  } else {
    abandon_until(context);
  }
  levels_.back().since_ns = now_ns_;
}

void SliceBuilder::enclose(ContextId context) {
  unbegun_.push_back({profile_.contexts[context].parent, context, tid_, first_ns_, now_ns_,
                      /*began_earlier=*/true, /*unfinished=*/true});
}

ContextId SliceBuilder::outermost_caller(ContextId otherwise) const {
  return levels_.size() > 1 ? calls_[levels_[1].call].caller : otherwise;
}

void SliceBuilder::finish(std::vector<TimedCall>& timeline) {
  abandon_above(0);
  calls_.insert(calls_.begin(), unbegun_.rbegin(), unbegun_.rend());
  std::vector<std::size_t> order(calls_.size());
  std::iota(order.begin(), order.end(), std::size_t{0});
  if (!unbegun_.empty()) {
    std::ranges::sort(order, {}, [&](std::size_t index) {
      return std::tuple(calls_[index].start_ns, ~calls_[index].end_ns, index);
    });
  }
  for (const std::size_t index : order) timeline.push_back(calls_[index]);
}

}  // namespace arcprof::profile
