// What the inline hooks call, through entry_points.S, when they cannot do the work themselves.
#include "runtime/edge_cache.h"
#include "runtime/position.h"
#include "runtime/settings.h"
#include "runtime/tree.h"
#include "runtime/x86_64/layout.h"

namespace arcprof::runtime {
namespace {

// A timed call's start is on a clock that stands still during the thread's overhead.
constexpr std::uint64_t kStartMask = (std::uint64_t{1} << TOKEN_START_BITS) - 1;
constexpr std::uint64_t kTimed = std::uint64_t{1} << 63;

// Current below a call that could not be recorded, so that no arc gets a wrong caller.
struct {
  Table table;
  Slot slot;
} lost;

Edge& edge_of(std::uint64_t token) {
  return at<Edge>(static_cast<Ref>((token ^ kTimed) >> TOKEN_START_BITS));
}

const Table& callers_table(std::uint64_t token) {
  if ((token & kTimed) == 0) return table_at(token);
  // Its first table, which follows it: a parent process's later ones are not mapped here.
  return at<Table>(edge_of(token).caller + 1);
}

// The usual cases first, without a call.
[[gnu::always_inline]] inline Thread* this_thread() {
  return tls.thread != &unattached && fork_wiped->same_process ? tls.thread : find_thread();
}

[[gnu::always_inline]] inline Node* node_of(Thread& thread, const Table& table) {
  return table.owner == thread.self ? &at<Node>(table.node) : find_node(thread, table);
}

std::uint64_t enter_timed(Thread& thread, Edge& edge) {
  auto& callee = at<Node>(edge.callee);
  cpu::add(edge.calls, 1);
  const std::uint64_t start = account(thread, at<Node>(edge.caller)) - thread.overhead_ticks;
  if (callee.parent == edge.caller) callee.entered_at = start;
  thread.current = table_address(callee);
  return kTimed | std::uint64_t{ref_of(&edge)} << TOKEN_START_BITS | (start & kStartMask);
}

// The inline hook missed it because it is not in its home slot, or looked in an old table.
std::uint64_t enter_untimed(Thread& thread, Node& caller, Slot& slot) {
  cpu::add(slot.calls, 1);
  auto& table = at<Table>(caller.table);
  if (&slot != &slot_at(table, slot_key(thread, slot.function))) {
    const std::uint64_t collisions = ++table.collisions;
    if (collisions >= 64 && (collisions & (collisions - 1)) == 0) {
      aside(thread, caller, [&](const Exclusive& guard) {
        resolve_collision(guard, thread, caller, slot.function);
      });
    }
  }
  thread.current = slot.next;
  return table_address(caller);
}

// Returns 0 if the file is full.
std::uint64_t enter(Thread& thread, Node& caller, abi::Descriptor& descriptor,
                    std::uint64_t return_address, std::uint64_t code) {
  const std::uint32_t number = number_of(descriptor);
  const Found found = find_slot(thread, at<Table>(caller.table), number);
  if (found.slot != nullptr && found.slot->key == slot_key(thread, number)) {
    return enter_untimed(thread, caller, *found.slot);
  }

  Ref first = found.edge;
  Edge* edge = edge_for_site(first, return_address);
  if (edge == nullptr) {
    if (!is_out_of_space()) {
      aside(thread, caller, [&](const Exclusive& guard) {
        const Ref function = register_function(guard, descriptor, code);
        if (function != 0) first = connect(guard, thread, caller, function, return_address);
      });
    }
    if (first == 0) return 0;
    edge = edge_for_site(first, return_address);
    if (edge == nullptr) edge = &at<Edge>(first);
  } else if (settings.mode == format::Mode::kExact) {
    cache_edge(thread, *edge, descriptor, return_address);
  } else if (edge->calls % 8 == 7 && (thread.flags & Thread::kCalibration) == 0 &&
             is_hot_and_short(first)) {
    aside(thread, caller,
          [&](const Exclusive& guard) { stop_timing(guard, thread, caller, number); });
  }
  return enter_timed(thread, *edge);
}

void record_duration(const Thread& thread, Edge& edge, std::uint64_t token, std::uint64_t now) {
  // The token's bits cover a minute. For longer calls the node has the rest, unless the function
  // was entered again meanwhile, on another stack.
  const std::uint64_t end = now - thread.overhead_ticks;
  const std::uint64_t entered_at = at<Node>(edge.callee).entered_at;
  const bool whole = ((entered_at ^ token) & kStartMask) == 0;
  const std::uint64_t ticks = whole ? end - entered_at : (end - token) & kStartMask;
  if (ticks > (whole ? kTimed : kStartMask / 2)) return;  // the clock went back
  cpu::add(edge.ticks, ticks);
  if (ticks > edge.slowest_ticks) {
    edge.slowest_ticks = ticks;
    edge.slowest_at = now - ticks;
  }
}

// The node of a frame that is already open. Null if the file is full.
Node* frame_node(Thread& thread, Node& caller, abi::Descriptor& descriptor, std::uint64_t code) {
  Ref edge = find_slot(thread, at<Table>(caller.table), number_of(descriptor)).edge;
  if (edge == 0 && !is_out_of_space()) {  // it was entered on another thread, or before a fork
    const Exclusive guard;
    const Ref function = register_function(guard, descriptor, code);
    if (function != 0) edge = connect(guard, thread, caller, function, kAnySite);
  }
  return edge != 0 ? &at<Node>(at<Edge>(edge).callee) : nullptr;
}

// Makes `node` current, or `lost` for null. Returns the time.
std::uint64_t move_to(Thread& thread, Node* node) {
  Node* from = node_of(thread, table_at(thread.current));
  if (from == nullptr) from = node != nullptr ? node : &at<Node>(thread.root);
  const std::uint64_t now = account(thread, *from);
  thread.current = node != nullptr ? table_address(*node) : address_of(&lost);
  return now;
}

}  // namespace

// `code` is the hook's own address.
extern "C" std::uint64_t arcprof_enter(abi::Descriptor& descriptor, std::uint64_t return_address,
                                       std::uint64_t code) {
  Thread* thread = this_thread();
  std::uint64_t token = 0;
  if (thread != nullptr) {
    if (Node* caller = node_of(*thread, table_at(thread->current))) {
      token = enter(*thread, *caller, descriptor, return_address, code);
      if (token != 0) return token;
    }
    token = thread->current;
    thread->current = address_of(&lost);
  }
  if (header != nullptr && !tls.in_libc)
    __atomic_fetch_add(&header->lost_calls, 1, __ATOMIC_RELAXED);
  return token;
}

extern "C" void arcprof_leave(std::uint64_t /*unused*/, std::uint64_t token) {
  Thread* thread = this_thread();
  if (thread == nullptr) return;
  Node* caller = node_of(*thread, callers_table(token));
  const std::uint64_t now = move_to(*thread, caller);
  if ((token & kTimed) != 0 && caller == &at<Node>(edge_of(token).caller)) {
    record_duration(*thread, edge_of(token), token, now);
  }
}

extern "C" void arcprof_resume(abi::Descriptor& descriptor, std::uint64_t token,
                               std::uint64_t code) {
  Thread* thread = this_thread();
  if (thread == nullptr) return;
  Node* caller = node_of(*thread, callers_table(token));
  move_to(*thread, caller != nullptr ? frame_node(*thread, *caller, descriptor, code) : nullptr);
}

}  // namespace arcprof::runtime
