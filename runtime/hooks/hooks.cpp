// What the inline hooks call, through entry_points.S, when they cannot do the work themselves.
#include "runtime/hooks/hooks.h"

#include <algorithm>
#include <bit>

#include "runtime/arcs/arcs.h"
#include "runtime/base/settings.h"
#include "runtime/hooks/edge_cache.h"
#include "runtime/hooks/fibers.h"
#include "runtime/hooks/layout.h"
#include "runtime/hooks/regions.h"
#include "runtime/hooks/stale_frames.h"
#include "runtime/latency/latency.h"
#include "runtime/modules/timed_names.h"
#include "runtime/threads/current_context.h"
#include "runtime/tree/retiming.h"
#include "runtime/tree/timeline.h"
#include "runtime/tree/tree.h"

namespace arcprof::runtime {
namespace {

// A timed call's start is on a clock that stands still during the thread's overhead.
constexpr std::uint64_t kStartMask = (std::uint64_t{1} << TOKEN_START_BITS) - 1;

// The inline hook missed it because it looked in an old or foreign row, or had no key.
std::uint64_t enter_untimed(Thread& thread, const Edge& edge, abi::Descriptor& descriptor) {
  Slot& slot = slot_at(edge.slot);
  if (descriptor.key == 0)  // it was loaded again
    descriptor.key = (slot.key & ~(kCheckedKey | kSuspendedKey)) - address_of(&thread);
  cpu::add(slot.calls, 1);
  thread.current = slot.next;
  return handle_of(at<Node>(edge.caller));
}

// Asks often at first, then ever more seldom, since the answer may stay no.
void consider_untiming(Thread& thread, const Edge& edge, Edge& first, abi::Descriptor& descriptor) {
  const std::uint64_t step = std::max<std::uint64_t>(std::bit_floor(edge.calls) / 4, 8);
  if ((edge.calls & (step - 1)) != 0 || (thread.flags & Thread::kCalibration) != 0 ||
      is_region(at<Node>(edge.callee)) ||
      (thread.regions != nullptr && begins_regions(at<Node>(edge.callee)))) {
    return;
  }
  if (const std::uint64_t calls = calls_if_hot_and_short(first)) {
    run_as_overhead(thread, at<Node>(first.caller), [&](const GlobalLock& guard) {
      stop_timing(guard, thread, descriptor, first, calls);
    });
  }
}

struct Call {
  abi::Descriptor& descriptor;
  const std::uint64_t& return_address;  // in its place on the stack
  std::uint64_t code;                   // the hook's own address
};

// For an edge whose calls will all be timed, however short they are.
void speed_up(Thread& thread, const Node& caller, Edge& edge, const Call& call) {
  // The cache's calls would pass by the timeline, and the search for dead frames.
  if (settings.timeline_size == 0 && !is_mcount_function(caller) && !thread.tracks_fibers &&
      !calls_light_code(caller)) {
    cache_edge(thread, edge, call.descriptor, call.return_address);
  }
}

// Returns 0 if this call site has no edge yet.
std::uint64_t enter_known(Thread& thread, const Node& caller, const Call& call) {
  const Ref first = find_edge(caller, call.descriptor.number);
  const bool is_untimed = first != 0 && at<Edge>(first).slot != 0;
  if (is_untimed) {
    auto& untimed = at<Edge>(first);
    if (!is_suspended(slot_at(untimed.slot)) || !should_time_again(thread, untimed))
      return enter_untimed(thread, untimed, call.descriptor);
  }
  Edge* edge = edge_for_site(first, call.return_address);
  if (edge == nullptr) return 0;
  if (settings.mode == format::Mode::kExact || is_always_timed(at<Node>(edge->callee))) {
    speed_up(thread, caller, *edge, call);
  } else if (!is_untimed && !calls_light_code(caller)) {
    consider_untiming(thread, *edge, at<Edge>(first), call.descriptor);
  }
  return enter_timed(thread, *edge);
}

// Returns 0 if the file is full.
[[gnu::noinline]] std::uint64_t enter_new(Thread& thread, Node* caller, const Call& call) {
  // The calibration's return address lies on no stack.
  if (!thread.tracks_fibers && (thread.flags & Thread::kCalibration) == 0 &&
      is_unseen_switch(*caller, call.return_address)) {
    run_as_overhead(thread, *caller,
                    [&](const GlobalLock& guard) { start_tracking_fibers(guard, thread); });
  }
  if (Node* survivor = find_survivor(thread, *caller, &call.return_address)) {
    const std::uint64_t now = charge_interval(thread, *caller);
    if (thread.timeline != nullptr) note_move(*thread.timeline, *survivor, 0, now);
    thread.current = handle_of(*survivor);
    caller = survivor;
    if (const std::uint64_t token = enter_known(thread, *caller, call)) return token;
  }
  Ref first = find_edge(*caller, call.descriptor.number);
  if (!is_out_of_space()) {
    run_as_overhead(thread, *caller, [&](const GlobalLock& guard) {
      const Ref function = register_function(guard, call.descriptor, call.code);
      if (function != 0) first = connect(guard, thread, *caller, function, call.return_address);
    });
  }
  if (first == 0) return 0;
  Edge* edge = edge_for_site(first, call.return_address);
  return enter_timed(thread, edge != nullptr ? *edge : at<Edge>(first));
}

void leave_timed(Thread& thread, Edge& edge, std::uint64_t token, std::uint64_t now) {
  // The token's bits cover a minute. For longer calls the node has the rest, unless the function
  // was entered again meanwhile, on another stack.
  const std::uint64_t end = program_clock(thread);
  const std::uint64_t entered_at = at<Node>(edge.callee).entered_at;
  const bool whole = ((entered_at ^ token) & kStartMask) == 0;
  const std::uint64_t ticks = whole ? end - entered_at : (end - token) & kStartMask;
  const bool negative = ticks > (whole ? kTimed : kStartMask / 2);  // the clock has stepped back
  if (thread.timeline != nullptr)
    note_end(*thread.timeline, edge, token, negative ? 0 : ticks, now);
  if (negative) return note_call(thread, edge, 0);
  cpu::add(edge.ticks, ticks);
  if (ticks > edge.slowest_ticks) {
    edge.slowest_ticks = ticks;
    edge.slowest_at = now - ticks;
  }
  note_call(thread, edge, ticks);
}

// The node of a frame that is already open. Null if the file is full.
Node* frame_node(Thread& thread, Node& caller, abi::Descriptor& descriptor, std::uint64_t code) {
  Ref edge = find_edge(caller, descriptor.number);
  if (edge == 0 && !is_out_of_space()) {  // it was entered on another thread, or before a fork
    const GlobalLock guard;
    const Ref function = register_function(guard, descriptor, code);
    if (function != 0) edge = connect(guard, thread, caller, function, kAnySite);
  }
  return edge != 0 ? &at<Node>(at<Edge>(edge).callee) : nullptr;
}

// The token is another thread's or process's, or was never timed.
void note_foreign_return(Timeline& timeline, const Node& caller, std::uint64_t token,
                         std::uint64_t now) {
  const Ref function = (token & kTimed) != 0 ? at<Node>(edge_of(token).callee).function : 0;
  if (const Ref own =
          function != 0 ? find_edge(caller, at<format::Function>(function).number) : 0) {
    note_end(timeline, at<Edge>(own), token, 0, now);
  } else {
    note_move(timeline, caller, 0, now);
  }
}

}  // namespace

std::uint64_t move_to(Thread& thread, Node* node) {
  Node* from = find_node(thread, thread.current);
  if (from == nullptr) from = node != nullptr ? node : &at<Node>(thread.root);
  const std::uint64_t now = charge_interval(thread, *from);
  thread.current = node != nullptr ? handle_of(*node) : nowhere();
  return now;
}

Handle caller_of(std::uint64_t token) {
  return (token & kTimed) != 0 ? address_of(&at<Node>(edge_of(token).caller)) : token;
}

std::uint64_t enter_timed(Thread& thread, Edge& edge) {
  auto& callee = at<Node>(edge.callee);
  cpu::add(edge.calls, 1);
  const std::uint64_t now = charge_interval(thread, at<Node>(edge.caller));
  const std::uint64_t start = program_clock(thread);
  if (thread.timeline != nullptr) note_begin(*thread.timeline, edge, start, now);
  if (callee.parent == edge.caller) callee.entered_at = start;
  thread.current = handle_of(callee);
  return kTimed | std::uint64_t{ref_of(&edge)} << TOKEN_START_BITS | (start & kStartMask);
}

extern "C" std::uint64_t arcprof_enter(abi::Descriptor& descriptor,
                                       const std::uint64_t& return_address, std::uint64_t code,
                                       std::uint64_t stack) {
  Thread* thread = find_thread();
  std::uint64_t token = 0;
  if (thread != nullptr) {
    const Handle current =
        close_stale_frames(*thread, address_of(&return_address + 1), return_address);
    if (Node* caller = find_node(*thread, current)) {
      if (caller->parent == 0) thread->outermost_call = address_of(&return_address);
      const Call call{descriptor, return_address, code};
      token = enter_known(*thread, *caller, call);
      if (token == 0) token = enter_new(*thread, caller, call);
      if (thread->tracks_fibers && token != 0) [[unlikely]]
        note_frame(*thread, return_address, stack);
      if (token != 0 && calls_light_code(*caller))
        count_call_in_context(*thread, *caller, descriptor, return_address, code);
      if (token != 0) return token;
    }
    token = thread->current;
    thread->current = nowhere();
  }
  if (header != nullptr && !tls.in_libc)
    __atomic_fetch_add(&header->lost_calls, 1, __ATOMIC_RELAXED);
  return token;
}

extern "C" void arcprof_leave(std::uint64_t /*unused*/, std::uint64_t token) {
  Thread* thread = find_thread();
  if (thread == nullptr) return;
  if (thread->regions != nullptr && (token & kTimed) != 0) [[unlikely]]
    drop_open_regions(*thread, edge_of(token).callee);
  if (thread->tracks_fibers && (token & kTimed) != 0) [[unlikely]] {
    Node* current = find_node(*thread, thread->current);
    Node* own = find_node(*thread, address_of(&at<Node>(edge_of(token).callee)));
    if (current != nullptr && own != nullptr && current != own) mark_switch(*current, *own);
  }
  Node* caller = find_node(*thread, caller_of(token));
  const std::uint64_t now = move_to(*thread, caller);
  if ((token & kTimed) != 0 && address_of(caller) == caller_of(token)) {
    leave_timed(*thread, edge_of(token), token, now);
  } else if (thread->timeline != nullptr && caller != nullptr) {
    note_foreign_return(*thread->timeline, *caller, token, now);
  }
}

extern "C" void arcprof_resume(abi::Descriptor& descriptor, std::uint64_t token, std::uint64_t code,
                               std::uint64_t stack) {
  Thread* thread = find_thread();
  if (thread == nullptr) return;
  if (tls.tail_base <= stack + 1) tls.tail_base = 0;  // that call has been abandoned
  Node* caller = find_node(*thread, caller_of(token));
  Node* frame = caller != nullptr ? frame_node(*thread, *caller, descriptor, code) : nullptr;
  Node* node = frame != nullptr ? &innermost_region(*thread, *frame, stack) : nullptr;
  const std::uint64_t now = move_to(*thread, node);
  if (thread->timeline != nullptr && node != nullptr)
    note_move(*thread->timeline, *node, node == frame && (token & kTimed) != 0 ? token : 0, now);
}

}  // namespace arcprof::runtime
