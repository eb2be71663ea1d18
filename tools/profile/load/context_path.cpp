#include "tools/profile/load/context_path.h"

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/DenseSet.h>

#include <algorithm>
#include <functional>
#include <optional>
#include <utility>
#include <vector>

namespace arcprof::profile {
namespace {

class PathBuilder {
 public:
  PathBuilder(const Profile& profile, ContextId context) : profile_(profile) {
    for (; context != kNone; context = profile.contexts[context].parent) {
      if (profile.contexts[context].function != kNone)
        contexts_.push_back(&profile.contexts[context]);
    }
    std::ranges::reverse(contexts_);
    for (std::size_t place = 0; place < contexts_.size(); ++place)
      first_place_.try_emplace(contexts_[place]->function, place);
  }

  void add(const SampledFrame& frame) {
    if (!profile_.functions[frame.function].has_contexts()) {
      gap_.push_back(frame);
      return;
    }
    const auto first = first_place_.find(frame.function);
    if (first == first_place_.end()) {
      // It is only being entered, or it waits for the OpenMP task that this is.
    } else if (next_ < contexts_.size() && contexts_[next_]->function == frame.function) {
      add_context(next_, frame);
    } else if (first->second >= next_) {
      add_context(first->second, frame);
    } else {
      add_repeat(frame);
    }
    gap_.clear();
  }

  void finish(bool is_whole, Sample& sample) {
    if (next_ == 0) return;
    add_contexts_before(contexts_.size());
    const auto end =
        std::ranges::find_if(path_.rbegin(), path_.rend(), &PathFrame::is_context).base();
    const bool has_gap = !std::all_of(path_.begin(), end, std::mem_fn(&PathFrame::is_context));
    // Other samples may know more about the outer frames.
    if (!has_gap && (!is_whole || misses_outer_callers_)) return;
    if (end != path_.end()) {
      std::vector<SampledFrame> repeats(end, path_.end());
      if (skipped_ && skipped_->function != repeats.back().function) repeats.push_back(*skipped_);
      repeats.back().location = std::exchange(sample.location, end[-1].location);
      sample.below.insert(sample.below.begin(), repeats.begin(), repeats.end());
    }
    sample.path.assign(path_.begin(), end);
  }

 private:
  // Regions, functions that have jumped, and the openers of a borrowed context have no frame.
  void add_contexts_before(std::size_t place) {
    for (; next_ < place; ++next_) path_.push_back({{contexts_[next_]->function, kNone}, true});
  }

  void add_context(std::size_t place, const SampledFrame& frame) {
    if (next_ == 0) {
      const bool is_outermost = std::all_of(
          contexts_.data(), contexts_.data() + place,
          [&](const Context* each) { return profile_.functions[each->function].region; });
      misses_outer_callers_ = !is_outermost;
      // Otherwise they only started the thread or the fiber.
      if (!is_outermost || !contexts_[place]->called_back) gap_.clear();
    }
    add_contexts_before(place);
    add_gap();
    path_.push_back({frame, true});
    next_ = place + 1;
    skipped_.reset();
  }

  // Recursion is folded in the contexts. A repeated call is shown only if it brings a new function.
  void add_repeat(const SampledFrame& frame) {
    if (std::ranges::all_of(
            gap_, [&](const SampledFrame& each) { return shown_.contains(each.function); })) {
      skipped_ = frame;
      return;
    }
    add_gap();
    path_.push_back({frame, false});
    skipped_.reset();
  }

  void add_gap() {
    if (!gap_.empty() && skipped_ && skipped_->function != path_.back().function)
      path_.push_back({*skipped_, false});
    for (const SampledFrame& frame : gap_) {
      path_.push_back({frame, false});
      shown_.insert(frame.function);
    }
  }

  const Profile& profile_;
  std::vector<const Context*> contexts_;         // outermost first
  llvm::DenseMap<Id, std::size_t> first_place_;  // among those, by function
  std::size_t next_ = 0;
  std::vector<SampledFrame> gap_;        // since the last instrumented frame
  std::optional<SampledFrame> skipped_;  // that frame, if it is not in the path
  llvm::DenseSet<Id> shown_;
  std::vector<PathFrame> path_;
  bool misses_outer_callers_ = false;
};

}  // namespace

void add_context_path(const Profile& profile, std::span<const SampledFrame> stack, bool is_whole,
                      Sample& sample) {
  if (stack.back().function != profile.contexts[frame_of(profile, sample.context)].function &&
      sample.below.empty()) {
    return;  // a function's first or last instructions, which run while its caller is current
  }
  PathBuilder builder(profile, sample.context);
  for (const SampledFrame& frame : stack) builder.add(frame);
  builder.finish(is_whole, sample);
}

}  // namespace arcprof::profile
