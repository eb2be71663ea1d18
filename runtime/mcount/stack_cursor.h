// Walks a thread's shadow stack from its top, and drops the frames that the real stack shows to be
// gone. That leads from where the thread was last seen to where it is now. A cursor works on its
// own copy of the position, so a signal handler can use one without disturbing the interrupted
// code.
#pragma once

#include "runtime/hooks/hooks.h"
#include "runtime/hooks/regions.h"
#include "runtime/mcount/shadow_stack.h"

namespace arcprof::runtime {

inline std::uint64_t return_address_at(std::uint64_t place) {
  return cpu::without_signature(*reinterpret_cast<const std::uint64_t*>(place));
}

// Only commit() changes the thread.
class StackCursor {
 public:
  // `here` is an address on the stack that is in use.
  StackCursor(ShadowStack& frames, std::uint64_t here) : frames_(frames), here_(here) {
    do {  // again, if a signal handler has come between the two
      top_ = read_once(frames.top);
      compiler_barrier();
      current_ = read_once(frames.owner->current);
      compiler_barrier();
    } while (top_ != read_once(frames.top));
  }

  [[nodiscard]] const Frame& top() const { return *top_; }
  [[nodiscard]] Handle current() const { return current_; }

  // False if a plugin-built frame is current.
  [[nodiscard]] bool is_in_top() const {
    if (current_ == top_->callee) return true;
    const Node* node = node_at(current_);
    if (node == nullptr || top_ == frames_.bottom || top_->callee == nowhere()) return false;
    return address_of(&frame_of(*node)) == top_->callee ||
           (is_region(*node) && has_begun(*frames_.owner, *node_at(top_->callee), *node));
  }

  void pop() {
    if (!is_near(top_->place) && !top_->site->may_be_inlined)
      top_->site->callee->latest = top_->callee;
    if (is_in_top()) {
      skipped_exit_ |= top_->token > Frame::kResumed || current_ != top_->callee;
      current_ = top_->caller;
    }
    --top_;
  }

  template <typename Gone>
  void pop_while(Gone gone) {
    while (top_ != frames_.bottom && gone(*top_)) pop();
  }

  // Makes `frame` the top one, and current.
  void go_to(const Frame* frame) {
    while (top_ != frame) pop();
    if (is_in_top()) return;
    current_ = top_->callee;
    skipped_exit_ = true;
  }

  // Goes to the innermost frame that matches, if there is one among so many.
  template <typename Matches>
  bool go_to_first(std::int64_t most, Matches matches) {
    for (const Frame* frame = top_; frame != frames_.bottom && top_ - frame < most; --frame) {
      if (!matches(*frame)) continue;
      go_to(frame);
      return true;
    }
    return false;
  }

  // Only a frame of mcount's tells where its return address is.
  bool is_overwritten(const Frame& frame) {
    return frame.token == Frame::kNoExit &&
           (!frames_.memory.can_read(frame.place, here_) ||
            return_address_at(frame.place) != frame.site->call.return_address);
  }

  // Uninstrumented code may have a buffer over a dead frame, and leave its return address there.
  // But the call of that code took the place of the outermost dead frame's.
  void pop_replaced(std::int64_t most) {
    for (const Frame* frame = top_; most != 0 && frame > frames_.bottom + 1; --most) {
      const Frame& outer = frame[-1];
      if (outer.token != Frame::kNoExit || outer.callee != frame->caller ||
          !frames_.memory.can_read(outer.place, here_)) {
        return;
      }
      frame = &outer;
      const std::uint64_t word = return_address_at(outer.place);
      if (word != outer.site->call.return_address &&
          (frame[-1].site->code.holds_return(word) || cpu::follows_call(word))) {
        while (top_ >= frame) pop();
        frame = top_;
      }
    }
  }

  // An mcount node that is current has the top frame, unless a plugin-built callee has returned to
  // it from under that one. Or it has none, because a signal handler came in the middle of a hook.
  void reconcile() {
    const Node* node = node_at(current_);
    if (node == nullptr || is_in_top() || !is_mcount_function(frame_of(*node))) return;
    const Handle frame_node = address_of(&frame_of(*node));
    if (go_to_first(kMostFrames, [&](const Frame& frame) { return frame.callee == frame_node; }))
      return;
    while (is_mcount_function(frame_of(*node)) && address_of(node) != top_->callee)
      node = &at<Node>(node->parent);
    current_ = node->parent == 0 && top_ != frames_.bottom ? top_->callee : handle_of(*node);
  }

  // Returns whether the interrupted code is that of the frame which is then on top.
  bool go_to_signal(const ucontext_t& context) {
    std::uint64_t registers[17];
    cpu::read_registers(context, registers);
    const std::uint64_t pc = registers[cpu::kProgramCounter];
    here_ = registers[cpu::kStackPointer];
    const auto is_alternate = [&](std::uint64_t address) {
      return address - address_of(context.uc_stack.ss_sp) < context.uc_stack.ss_size;
    };
    pop_while([&](const Frame& frame) {
      if (is_alternate(frame.place) != is_alternate(here_)) return is_alternate(frame.place);
      return frame.place < here_ || is_overwritten(frame);
    });
    const bool found = go_to_first(kMostFrames, [&](const Frame& frame) {
      return frame.site->code.holds(pc) &&
             (frame.site->may_be_inlined || pc >= frame.site->call.hook);
    });
    if (!found) {
      pop_replaced(kMostFrames);
      reconcile();
    }
    return found;
  }

  CallOrigin commit(bool proven) {
    frames_.top = top_;
    if (skipped_exit_) {
      arcprof_leave(0, current_);
    } else {
      frames_.owner->current = current_;
    }
    return {top_, current_, proven};
  }

 private:
  static constexpr int kMostFrames = 512;  // that a search may pass

  [[nodiscard]] bool is_near(std::uint64_t place) const {
    return place - here_ + kNearOnStack < 2 * kNearOnStack;
  }

  ShadowStack& frames_;
  std::uint64_t here_;
  Frame* top_ = nullptr;
  Handle current_ = 0;
  bool skipped_exit_ = false;  // of a call or a region that may have been timed
};

}  // namespace arcprof::runtime
