#include "runtime/hooks/fibers.h"

#include <algorithm>
#include <csignal>

#include "runtime/base/own_stack.h"
#include "runtime/hooks/hooks.h"
#include "runtime/hooks/regions.h"
#include "runtime/hooks/tail_calls.h"
#include "runtime/threads/current_context.h"
#include "runtime/tree/callbacks.h"
#include "runtime/tree/timeline.h"

namespace arcprof::runtime {
namespace {

// Uninstrumented frames that reach further are taken for the start of another stack.
constexpr std::uint64_t kFarthestCaller = 8 << 10;
constexpr std::uint64_t kFrameAlignment = 16;
constexpr std::uint64_t kNotedFrames = 1 << 17;

struct NotedFrame {
  std::uint64_t stack_pointer;
  std::uint64_t place;  // of its return address; 0 if this only says that no frame is noted
  std::uint32_t return_address;  // the low half
  Ref node;
};

NotedFrame* noted_frames = nullptr;

// Neighbours on a stack are neighbours here, and stacks at round distances are spread apart.
NotedFrame& entry_for(std::uint64_t stack_pointer) {
  return noted_frames[(stack_pointer / kFrameAlignment + (stack_pointer >> 16) * 0x9e3779b1) %
                      kNotedFrames];
}

// A frame that has returned may look open until its return address is overwritten.
bool looks_open(const NotedFrame& frame, std::uint64_t here) {
  if (frame.place < here) return false;
  if (frame.place / cpu::kPageSize != here / cpu::kPageSize && !is_readable(frame.place))
    return false;
  return static_cast<std::uint32_t>(*reinterpret_cast<const std::uint64_t*>(frame.place)) ==
         frame.return_address;
}

// The nearest frame at or above the stack pointer that `fits`, or null.
template <typename Fits>
Node* find_frame(std::uint64_t stack_pointer, Fits fits) {
  const std::uint64_t start = stack_pointer / kFrameAlignment * kFrameAlignment;
  for (std::uint64_t address = start; address < start + kFarthestCaller;
       address += kFrameAlignment) {
    if (read_once(entry_for(address).stack_pointer) != address) continue;
    const NotedFrame frame = entry_for(address);
    if (frame.place != 0 && frame.node != 0 && fits(frame, at<Node>(frame.node)))
      return &at<Node>(frame.node);
  }
  return nullptr;
}

bool runs(const Node& node, std::uint64_t return_address) {
  return code_of(node.function).holds_return(return_address);
}

bool is_open_nearby(const Node& node, std::uint64_t stack_pointer) {
  return find_frame(stack_pointer, [&](const NotedFrame& frame, const Node& noted) {
           return &noted == &node && looks_open(frame, stack_pointer);
         }) != nullptr;
}

// For code without a frame in the table: the scheduler, a new fiber, or a function that was entered
// before the table was kept. Fibers hang under what the thread's own stack is running.
Node& frame_by_ancestry(Node& current, std::uint64_t return_address) {
  for (Node* next = &current; next->parent != 0; next = &at<Node>(next->parent)) {
    if (runs(*next, return_address)) return *next;
  }
  Node* next = &current;
  while ((next->record.flags & Node::kOnFiber) != 0 || is_system_site(*next))
    next = &at<Node>(next->parent);
  return *next;
}

// The node may be another thread's.
Node& running_frame(Node& current, std::uint64_t stack_pointer, std::uint64_t return_address) {
  const Node& frame = frame_of(current);
  if (Node* own = find_frame(stack_pointer, [&](const NotedFrame& /*frame*/, const Node& node) {
        return runs(node, return_address);
      })) {
    return own == &frame || has_jumped_below(*own, stack_pointer) ? current : *own;
  }
  if (runs(frame, return_address) || is_open_nearby(frame, stack_pointer)) return current;
  Node* suspended = find_frame(stack_pointer, [&](const NotedFrame& noted, const Node& node) {
    return (node.record.flags & Node::kSwitched) != 0 && looks_open(noted, stack_pointer);
  });
  return suspended != nullptr ? *suspended : frame_by_ancestry(current, return_address);
}

bool is_on_signal_stack() {
  stack_t stack;  // NOLINT(*-member-init): clearing it would call memset
  stack.ss_flags = 0;
  sys(SYS_sigaltstack, nullptr, &stack);
  return (stack.ss_flags & SS_ONSTACK) != 0;
}

bool has_return_address_nearby(const CodeRange& code, const std::uint64_t* word) {
  for (const std::uint64_t end = address_of(word) + kFarthestCaller; address_of(word) < end;
       ++word) {
    if (address_of(word) % cpu::kPageSize == 0 && !is_readable(address_of(word))) break;
    if (code.holds_return(*word)) return true;
  }
  return false;
}

}  // namespace

bool is_unseen_switch(const Node& current, const std::uint64_t& return_address) {
  const Node& frame = frame_of(current);
  if (runs(frame, return_address) || own_stack().holds(address_of(&return_address))) return false;
  for (const Node* next = &frame; next->parent != 0; next = &at<Node>(next->parent)) {
    if (runs(*next, return_address)) return false;  // after a tail call or a longjmp
  }
  constexpr std::uint16_t kOtherwiseSeen =
      format::Function::kSwitchesStack | format::Function::kMcount;
  if (frame.function != 0 &&
      (at<format::Function>(frame.function).record.flags & kOtherwiseSeen) != 0) {
    return false;
  }
  return !cpu::is_signal_return(return_address) && !is_on_signal_stack() &&
         !has_return_address_nearby(code_of(frame.function), &return_address);
}

void start_tracking_fibers(const GlobalLock& guard, Thread& thread) {
  if (noted_frames == nullptr)
    noted_frames = static_cast<NotedFrame*>(map_private(kNotedFrames * sizeof(NotedFrame)));
  if (noted_frames == nullptr) return;
  thread.tracks_fibers = true;
  thread.edge_cache = nullptr;
  stop_counting_inline(guard, thread);
}

void note_frame(const Thread& thread, const std::uint64_t& return_address,
                std::uint64_t stack_pointer) {
  Node* node = node_at(thread.current);
  if (node == nullptr || is_region(*node)) return;
  stack_pointer = stack_pointer / kFrameAlignment * kFrameAlignment;
  entry_for(stack_pointer) = {stack_pointer, address_of(&return_address),
                              static_cast<std::uint32_t>(return_address), ref_of(node)};
  if ((node->record.flags & Node::kOnFiber) == 0 && !own_stack().holds(stack_pointer))
    set_flag(*node, Node::kOnFiber);
}

void move_to_calling_frame(Thread& thread, std::uint64_t stack_pointer,
                           std::uint64_t return_address) {
  Node* current = find_node(thread, thread.current);
  if (current == nullptr || is_mcount_function(frame_of(*current))) return;
  // The usual case.
  stack_pointer = stack_pointer / kFrameAlignment * kFrameAlignment;
  NotedFrame& nearest = entry_for(stack_pointer);
  const bool is_running = runs(*current, return_address);
  if (is_running && nearest.stack_pointer == stack_pointer && nearest.node == ref_of(current))
    return;
  // A launcher has just made it current, and it has no frame on this stack.
  if (ref_of(current) == thread.borrowed && is_launcher(thread, return_address)) return;

  Node* frame =
      find_node(thread, address_of(&running_frame(*current, stack_pointer, return_address)));
  if (frame == nullptr) return;
  if (runs(*frame, return_address) && nearest.stack_pointer != stack_pointer &&
      own_stack().holds(stack_pointer)) {
    nearest = {stack_pointer, 0, 0, ref_of(frame)};
  }
  if (frame == current || (!runs(*frame, return_address) && cpu::is_signal_return(return_address)))
    return;
  Node& node = innermost_region(thread, *frame, stack_pointer);
  mark_switch(*current, node);
  const std::uint64_t now = move_to(thread, &node);
  if (thread.timeline != nullptr) note_move(*thread.timeline, node, 0, now);
}

Node& interrupted_frame(const GlobalLock& guard, Thread& thread, Node& current,
                        const ucontext_t& context) {
  std::uint64_t registers[17];
  cpu::read_registers(context, registers);
  const std::uint64_t stack_pointer = registers[cpu::kStackPointer];
  const std::uint64_t next = registers[cpu::kProgramCounter] + 1;
  // A function's first and last instructions run while its caller is current.
  const Node& frame = frame_of(current);
  if (is_system_site(current) || is_mcount_function(frame) ||
      is_open_nearby(frame, stack_pointer) ||
      ((frame.record.flags & Node::kOnFiber) == 0 && own_stack().holds(stack_pointer))) {
    return current;
  }
  Node* node = own_node(guard, thread, address_of(&running_frame(current, stack_pointer, next)));
  if (node == nullptr || node == &current) return current;
  mark_switch(current, *node);
  return *node;
}

void mark_switch(Node& from, Node& to) {
  for (Node* node : {&from, &to}) {
    if (node->function != 0) set_flag(*node, Node::kSwitched);
  }
}

}  // namespace arcprof::runtime
