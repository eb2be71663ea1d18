#include "runtime/frame_stack.h"

#include <algorithm>

#include "runtime/hooks.h"
#include "runtime/position.h"
#include "runtime/regions.h"
#include "runtime/thread.h"

namespace arcprof::runtime {

constinit thread_local FrameStack* own_frames = nullptr;

namespace {

constexpr std::size_t kStackSize = 8 << 20;
constexpr std::size_t kStackSizeUnderLimit = 64 << 10;  // of address space
// How many frames a search may pass.
constexpr int kMostFramesAtCall = 32;
constexpr int kMostFramesAtSignal = 512;

// A Thread record that passes to a later thread takes its stack along.
LastingTable<FrameStack> stacks;

FrameStack* make_stack(const Exclusive& guard, Thread& thread) {
  const std::size_t size = limit_of(RLIMIT_AS) == RLIM_INFINITY ? kStackSize : kStackSizeUnderLimit;
  const std::size_t recent_size = round_up(sizeof(RecentSteps), cpu::page_size());
  auto* recent = static_cast<RecentSteps*>(map_private(recent_size + size));
  if (recent == nullptr) return nullptr;
  sys(SYS_madvise, recent, recent_size + size, MADV_NOHUGEPAGE);
  sys(SYS_madvise, recent, recent_size, MADV_WIPEONFORK);
  auto* bottom = reinterpret_cast<Frame*>(address_of(recent) + recent_size);
  bottom->place = std::uint64_t{1} << 62;  // above every stack
  bottom->site = &kNoSite;
  return stacks.add(guard,
                    {&thread, bottom, bottom, bottom + size / sizeof(Frame) - 1, recent, {}});
}

Handle own_handle(const Exclusive& guard, Thread& thread, Handle handle) {
  const Node* node = own_node(guard, thread, handle);
  return node != nullptr ? handle_of(*node) : nowhere();
}

void carry_over_fork(const Exclusive& guard, Thread& thread, FrameStack& frames) {
  for (Frame* frame = frames.top; frame != frames.bottom; --frame) {
    frame->caller = own_handle(guard, thread, frame->caller);
    frame->callee = own_handle(guard, thread, frame->callee);
  }
  frames.owner = &thread;
}

bool is_near(std::uint64_t a, std::uint64_t b) { return a - b + kNearOnStack < 2 * kNearOnStack; }

std::uint64_t return_address_at(std::uint64_t place) {
  return cpu::without_signature(*reinterpret_cast<const std::uint64_t*>(place));
}

// The context that the kernel saved above a signal handler's frame. Null if it is not found.
const ucontext_t* find_signal_context(std::uint64_t place, std::uint64_t return_address) {
  for (std::uint64_t at = place; at < place + kNearOnStack; at += sizeof at) {
    const std::uint64_t end = at + sizeof(ucontext_t::uc_mcontext);
    if ((at == place || end % cpu::kPageSize == 0) && !is_readable(end)) break;
    if (const ucontext_t* context = cpu::signal_context_at(at, return_address)) return context;
  }
  return nullptr;
}

// A way down the stack of frames, from where the thread was last seen to where it is.
class Descent {
 public:
  // `here` is an address on the stack that is in use.
  Descent(FrameStack& frames, std::uint64_t here)
      : frames_(frames), here_(here), top_(frames.top), current_(frames.owner->current) {}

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
    if (!is_near(top_->place, here_) && !top_->site->may_be_inlined)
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
    const bool found = go_to_first(kMostFramesAtSignal, [&](const Frame& frame) {
      return frame.site->code.holds(pc) &&
             (frame.site->may_be_inlined || pc >= frame.site->call.hook);
    });
    if (!found) pop_replaced(kMostFramesAtSignal);
    return found;
  }

  void commit() {
    frames_.top = top_;
    if (skipped_exit_) {
      arcprof_leave(0, current_);
    } else {
      frames_.owner->current = current_;
    }
  }

 private:
  FrameStack& frames_;
  std::uint64_t here_;
  Frame* top_;
  Handle current_;
  bool skipped_exit_ = false;  // of a call or a region that may have been timed
};

// The hooks of an inlined copy run in its holder's frame, and are told that one's return address.
// Returns whether this is such a hook.
bool go_to_holder(Descent& descent, const Site& site, std::uint64_t place) {
  const auto shares_return = [&](const Frame& frame) {
    return frame.token == Frame::kResumed
               ? frame.site->code.start == site.code.start
               : frame.token != Frame::kNoExit &&
                     frame.site->call.return_address == site.call.return_address;
  };
  descent.pop_while(
      [&](const Frame& frame) { return frame.place < place && !shares_return(frame); });
  // If this very hook has a frame here, a jump or an exception has abandoned it.
  for (const Frame* frame = &descent.top(); frame->place <= place && shares_return(*frame);
       --frame) {
    if (frame->site != &site) continue;
    descent.go_to(frame);
    descent.pop();
  }
  if (!shares_return(descent.top())) return false;
  descent.go_to(&descent.top());
  return true;
}

// For a function whose hook does not tell where its return address is: the stack up to there is
// its own, and no other frame's.
std::uint64_t end_of_own_stack(std::uint64_t place, std::uint64_t return_address,
                               std::uint64_t most) {
  constexpr std::uint64_t kFarthest = 2 << 10;
  most = std::min(most, place + kFarthest);
  while (place < most && return_address_at(place) != return_address) place += sizeof place;
  return place;
}

void go_to_plain_caller(Descent& descent, const Site& site, std::uint64_t place) {
  descent.pop_while([&](const Frame& frame) {
    if (frame.place <= place || descent.is_overwritten(frame)) return true;
    return site.call.function != 0 &&
           end_of_own_stack(place, site.call.return_address, frame.place) == frame.place;
  });
  descent.pop_replaced(kMostFramesAtCall);
}

// The function is running, but its frame was dropped while the thread was on another stack.
void resume(FrameStack& frames, const HookedFunction& function, std::uint64_t place) {
  Thread& thread = *frames.owner;
  const Node* node = find_node(thread, function.latest);
  if (node == nullptr) return;
  arcprof_leave(0, handle_of(*node));
  frames.push(frames.top, {place + sizeof place, function.entry, handle_of(at<Node>(node->parent)),
                           handle_of(*node), Frame::kResumed});
}

bool is_running(const Descent& descent, std::uint64_t return_address) {
  if (descent.is_in_top()) return descent.top().site->code.holds_return(return_address);
  const Node* node = node_at(descent.current());
  return node != nullptr && code_of(frame_of(*node).function).holds_return(return_address);
}

}  // namespace

FrameStack* frames_of(Thread& thread) {
  if (own_frames != nullptr && own_frames->owner == &thread) return own_frames;
  const Exclusive guard;
  if (own_frames != nullptr) {
    carry_over_fork(guard, thread, *own_frames);
    return own_frames;
  }
  FrameStack* frames = stacks.find(hash_of(address_of(&thread)),
                                   [&](const FrameStack& known) { return known.owner == &thread; });
  if (frames == nullptr) frames = make_stack(guard, thread);
  if (frames == nullptr) return nullptr;
  frames->top = frames->bottom;
  frames->memory.reset();
  return own_frames = frames;
}

const Site* site_of(Thread& thread, const HookCall& call) {
  const Site* site = find_site(call);
  if (site != nullptr) return site;
  Node* node = find_node(thread, thread.current);
  aside(thread, node != nullptr ? *node : at<Node>(thread.root),
        [&](const Exclusive& guard) { site = learn_site(guard, call); });
  return site;
}

bool return_to_caller(FrameStack& frames, const Site& site, std::uint64_t place) {
  Descent descent(frames, place);
  if (site.may_be_inlined && go_to_holder(descent, site, place)) {
    const bool certain = descent.top().site->code.holds(site.call.hook);
    descent.commit();
    return certain;
  }
  if (site.call.function == 0 && site.call.hook != 0) {
    descent.pop_while([&](const Frame& frame) {
      return frame.token == Frame::kNoExit && cpu::is_off_frame_chain(place, frame.place);
    });
  }
  switch (site.origin) {
    case Site::Origin::kHooked:
      descent.pop_while([&](const Frame& frame) { return frame.place <= place; });
      if (!descent.go_to_first(frames.top - frames.bottom, [&](const Frame& frame) {
            return frame.place > place && frame.site->code.start == site.caller->start;
          })) {
        descent.commit();
        resume(frames, *site.caller, place);
        return false;
      }
      break;
    case Site::Origin::kPlugin:
      descent.pop_while(
          [&](const Frame& frame) { return frame.place <= place || descent.is_in_top(); });
      break;
    case Site::Origin::kSignal:
      if (const ucontext_t* context = find_signal_context(place, site.call.return_address)) {
        descent.go_to_signal(*context);
        break;
      }
      [[fallthrough]];
    case Site::Origin::kPlain:
      go_to_plain_caller(descent, site, place);
      break;
  }
  const bool certain = is_running(descent, site.call.return_address);
  descent.commit();
  return certain;
}

void return_to(FrameStack& frames, const Frame* frame) {
  Descent descent(frames, frame->place);
  descent.go_to(frame);
  descent.commit();
}

void close_frames_below(Thread& thread, std::uint64_t stack_pointer, std::uint64_t return_address) {
  const Node* current = find_node(thread, thread.current);
  if (current == nullptr || !is_hooked(frame_of(*current))) return;
  FrameStack* frames = frames_of(thread);
  const Site* site = frames != nullptr ? site_of(thread, {return_address, 0, 0}) : nullptr;
  if (site != nullptr) return_to_caller(*frames, *site, stack_pointer - sizeof stack_pointer);
}

Node& node_at_signal(const Exclusive& guard, Thread& thread, const ucontext_t& context) {
  if (own_frames == nullptr) return node_to_charge(guard, thread);
  if (own_frames->owner != &thread) carry_over_fork(guard, thread, *own_frames);
  Descent descent(*own_frames, 0);
  const bool found = descent.go_to_signal(context);
  Handle handle = descent.current();
  if (!found) {
    // Past mcount a function certainly has a frame, though a stack switch may have dropped it.
    std::uint64_t registers[17];
    cpu::read_registers(context, registers);
    const std::uint64_t pc = registers[cpu::kProgramCounter];
    const HookedFunction* function = hooked_function_at(guard, pc);
    if (function != nullptr && function->entry->call.function == 0 &&
        pc >= function->entry->call.hook)
      handle = function->latest;
  }
  Node* node = own_node(guard, thread, handle);
  return node != nullptr ? *node : at<Node>(thread.root);
}

}  // namespace arcprof::runtime
