// Finds frames that are gone but still current. A longjmp or an exception that lands in
// uninstrumented code runs no hook, so the frames that it abandons stay current. The next call then
// looks like a new edge, and so the check is made only before an edge is added.
#pragma once

#include "runtime/hooks/fibers.h"
#include "runtime/tree/counter_table.h"

namespace arcprof::runtime {

// The ancestor that is really making this call, or null if nothing shows that `current` is gone.
// `place` is where the call's return address lies on the stack, or a little below.
Node* find_survivor(const Thread& thread, const Node& current, std::uint64_t place,
                    std::uint64_t return_address);

inline Node* find_survivor(const Thread& thread, const Node& current, const std::uint64_t* frame) {
  return find_survivor(thread, current, address_of(frame), *frame);
}

// Null until some thread runs mcount code, when runtime/mcount/ sets it.
inline Handle (*close_mcount_frames)(Thread& thread, std::uint64_t stack_pointer,
                                     std::uint64_t return_address) = nullptr;

// mcount has no exit hook, so its frames stay current after they have returned. Any other hook
// calls this first, with its caller's stack pointer, to close them. It also notices a switch of
// fibers. Returns the caller's context.
inline Handle close_stale_frames(Thread& thread, std::uint64_t stack_pointer,
                                 std::uint64_t return_address) {
  if (thread.tracks_fibers) [[unlikely]]
    move_to_calling_frame(thread, stack_pointer, return_address);
  const Handle current = read_once(thread.current);
  compiler_barrier();
  const auto close = read_once(close_mcount_frames);
  return close == nullptr ? current : close(thread, stack_pointer, return_address);
}

}  // namespace arcprof::runtime
