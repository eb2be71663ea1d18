#include "runtime/mcount/shadow_stack.h"

#include <algorithm>

#include "runtime/hooks/stale_frames.h"
#include "runtime/mcount/stack_cursor.h"
#include "runtime/threads/current_context.h"
#include "runtime/threads/thread.h"

namespace arcprof::runtime {

constinit thread_local ShadowStack* own_shadow_stack = nullptr;

namespace {

constexpr std::size_t kStackSize = 8 << 20;
constexpr std::size_t kStackSizeUnderLimit = 64 << 10;  // of address space
constexpr int kMostFramesAtCall = 32;                   // that a search may pass

// A Thread record that passes to a later thread takes its stack along.
AppendOnlyMap<ShadowStack> stacks;

ShadowStack* make_stack(const GlobalLock& guard, Thread& thread) {
  const std::size_t size = limit_of(RLIMIT_AS) == RLIM_INFINITY ? kStackSize : kStackSizeUnderLimit;
  const std::size_t recent_size = round_up(sizeof(RecentArcs), cpu::page_size());
  auto* recent = static_cast<RecentArcs*>(map_private(recent_size + size));
  if (recent == nullptr) return nullptr;
  sys(SYS_madvise, recent, recent_size + size, MADV_NOHUGEPAGE);
  sys(SYS_madvise, recent, recent_size, MADV_WIPEONFORK);
  auto* bottom = reinterpret_cast<Frame*>(address_of(recent) + recent_size);
  bottom->place = std::uint64_t{1} << 62;  // above every stack
  bottom->site = &kNoSite;
  const std::size_t count = size / sizeof(Frame);
  return stacks.add(guard, {&thread, bottom, bottom, bottom + count - 1, recent, {}});
}

Handle own_handle(const GlobalLock& guard, Thread& thread, Handle handle) {
  const Node* node = own_node(guard, thread, handle);
  return node != nullptr ? handle_of(*node) : nowhere();
}

void carry_over_fork(const GlobalLock& guard, Thread& thread, ShadowStack& frames) {
  for (Frame* frame = frames.top; frame != frames.bottom; --frame) {
    frame->caller = own_handle(guard, thread, frame->caller);
    frame->callee = own_handle(guard, thread, frame->callee);
  }
  frames.owner = &thread;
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

// The hooks of an inlined copy run in its holder's frame, and are told that one's return address.
// Returns whether this is such a hook.
bool go_to_holder(StackCursor& cursor, const McountSite& site, std::uint64_t place) {
  const auto shares_return = [&](const Frame& frame) {
    return frame.token == Frame::kResumed
               ? frame.site->code.start == site.code.start
               : frame.token != Frame::kNoExit &&
                     frame.site->call.return_address == site.call.return_address;
  };
  cursor.pop_while(
      [&](const Frame& frame) { return frame.place < place && !shares_return(frame); });
  // If this very hook has a frame here, a jump or an exception has abandoned it.
  for (const Frame* frame = &cursor.top(); frame->place <= place && shares_return(*frame);
       --frame) {
    if (frame->site != &site) continue;
    cursor.go_to(frame);
    cursor.pop();
  }
  if (!shares_return(cursor.top())) return false;
  cursor.go_to(&cursor.top());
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

void go_to_plain_caller(StackCursor& cursor, const McountSite& site, std::uint64_t place) {
  cursor.pop_while([&](const Frame& frame) {
    if (frame.place <= place || cursor.is_overwritten(frame)) return true;
    return site.call.function != 0 &&
           end_of_own_stack(place, site.call.return_address, frame.place) == frame.place;
  });
  cursor.pop_replaced(kMostFramesAtCall);
  cursor.reconcile();
}

// The function is running, but its frame was dropped while the thread was on another stack.
CallOrigin resume(ShadowStack& frames, const CallOrigin& left, const McountFunction& function,
                  std::uint64_t place) {
  const Node* node = find_node(*frames.owner, function.latest);
  if (node == nullptr) return left;
  const Handle handle = handle_of(*node);
  arcprof_leave(0, handle);
  return {frames.push(left.top, {place + sizeof place, function.entry,
                                 handle_of(at<Node>(node->parent)), handle, Frame::kResumed}),
          handle, false};
}

bool is_running(const StackCursor& cursor, std::uint64_t return_address) {
  if (cursor.is_in_top()) return cursor.top().site->code.holds_return(return_address);
  const Node* node = node_at(cursor.current());
  return node != nullptr && code_of(frame_of(*node).function).holds_return(return_address);
}

// The same as return_to_caller(), for any other hook. See close_stale_frames().
Handle close_frames_below(Thread& thread, std::uint64_t stack_pointer,
                          std::uint64_t return_address) {
  const Handle current = read_once(thread.current);
  compiler_barrier();
  if (own_shadow_stack == nullptr) return current;
  const Node* node = find_node(thread, current);
  if (node == nullptr || !is_mcount_function(frame_of(*node))) return current;
  ShadowStack* frames = shadow_stack_of(thread);
  const McountSite* site = frames != nullptr ? site_of(thread, {return_address, 0, 0}) : nullptr;
  if (site == nullptr) return current;
  return return_to_caller(*frames, *site, stack_pointer - sizeof stack_pointer).caller;
}

}  // namespace

ShadowStack* shadow_stack_of(Thread& thread) {
  if (own_shadow_stack != nullptr && own_shadow_stack->owner == &thread) return own_shadow_stack;
  const GlobalLock guard;
  if (own_shadow_stack != nullptr) {
    carry_over_fork(guard, thread, *own_shadow_stack);
    return own_shadow_stack;
  }
  ShadowStack* frames = stacks.find(hash_of(address_of(&thread)), [&](const ShadowStack& known) {
    return known.owner == &thread;
  });
  if (frames == nullptr) frames = make_stack(guard, thread);
  if (frames == nullptr) return nullptr;
  frames->top = frames->bottom;
  frames->memory.reset();
  __atomic_store_n(&close_mcount_frames, &close_frames_below, __ATOMIC_RELAXED);
  return own_shadow_stack = frames;
}

const McountSite* site_of(Thread& thread, const HookCall& call) {
  const McountSite* site = find_site(call);
  if (site != nullptr) return site;
  Node* node = find_node(thread, thread.current);
  run_as_overhead(thread, node != nullptr ? *node : at<Node>(thread.root),
                  [&](const GlobalLock& guard) { site = learn_site(guard, call); });
  return site;
}

CallOrigin return_to_caller(ShadowStack& frames, const McountSite& site, std::uint64_t place) {
  StackCursor cursor(frames, place);
  if (site.may_be_inlined && go_to_holder(cursor, site, place))
    return cursor.commit(cursor.top().site->code.holds(site.call.hook));
  if (site.call.function == 0 && site.call.hook != 0) {
    cursor.pop_while([&](const Frame& frame) {
      return frame.token == Frame::kNoExit && cpu::is_off_frame_chain(place, frame.place);
    });
  }
  switch (site.origin) {
    case McountSite::Origin::kMcount:
      cursor.pop_while([&](const Frame& frame) { return frame.place <= place; });
      if (!cursor.go_to_first(frames.top - frames.bottom, [&](const Frame& frame) {
            return frame.place > place && frame.site->code.start == site.caller->start;
          })) {
        return resume(frames, cursor.commit(false), *site.caller, place);
      }
      break;
    case McountSite::Origin::kPlugin:
      cursor.pop_while(
          [&](const Frame& frame) { return frame.place <= place || cursor.is_in_top(); });
      cursor.reconcile();
      break;
    case McountSite::Origin::kSignal:
      if (const ucontext_t* context = find_signal_context(place, site.call.return_address)) {
        cursor.go_to_signal(*context);
        break;
      }
      [[fallthrough]];
    case McountSite::Origin::kPlain:
      go_to_plain_caller(cursor, site, place);
      break;
  }
  return cursor.commit(is_running(cursor, site.call.return_address));
}

void return_to(ShadowStack& frames, const Frame* frame) {
  StackCursor cursor(frames, frame->place);
  cursor.go_to(frame);
  cursor.commit(false);
}

Node& node_at_signal(const GlobalLock& guard, Thread& thread, const ucontext_t& context) {
  if (own_shadow_stack == nullptr) return node_to_charge(guard, thread);
  if (own_shadow_stack->owner != &thread) carry_over_fork(guard, thread, *own_shadow_stack);
  StackCursor cursor(*own_shadow_stack, 0);
  const bool found = cursor.go_to_signal(context);
  Handle handle = cursor.current();
  if (!found) {
    // Past mcount a function certainly has a frame, though a stack switch may have dropped it.
    std::uint64_t registers[17];
    cpu::read_registers(context, registers);
    const std::uint64_t pc = registers[cpu::kProgramCounter];
    const McountFunction* function = mcount_function_at(guard, pc);
    if (function != nullptr && function->entry->call.function == 0 &&
        pc >= function->entry->call.hook)
      handle = function->latest;
  }
  Node* node = own_node(guard, thread, handle);
  return node != nullptr ? *node : at<Node>(thread.root);
}

}  // namespace arcprof::runtime
