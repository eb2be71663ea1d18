// Times untimed calls again, for a while. A span is a set of nodes that are joined by untimed
// calls. The clock gives only its sum, and samples divide that. They can fail in two ways:
//
// - They see no waits. So a wait that no library call explains starts a watch, which times every
//   call in its span, and the next such wait falls between two clock readings in one node. A watch
//   is paid for with credit that the waits earn, so it stays cheap next to them.
// - Samples at the kernel's tick can keep step with a program that runs at a fixed rate. So probes
//   time a few calls at a random distance from the tick. With the exact counts that gives the tool
//   a second estimate. Only calls from the top of a span need it: within a short call no tick is
//   punctual enough to keep step.
//
// Both suspend an edge's slots, so that the inline hook misses and asks the runtime. The first call
// that nobody wants to time resumes the slot. call_sampling.h has further reasons to time one.
#pragma once

#include "runtime/tree/counter_table.h"

namespace arcprof::runtime {

inline bool is_in_span(const Node& node) { return node.slots != 0 || node.row != 0; }

// For waits that were found while `node` of a span was current. Returns how much blocked time is
// now known to be the node's own: none, or these with the earlier ones like them.
std::uint64_t place_wait(const GlobalLock& guard, Thread& thread, Node& node, std::uint64_t wait_ns,
                         std::uint64_t waits);

// Probes some calls of the node's span. `sampled` says that a sample has just fallen in the node.
void start_probes(const GlobalLock& guard, Thread& thread, Node& node, bool sampled);

// For a thread that has just woken, and has only the tick to sample it. Marks it if it keeps step.
void note_wake(Thread& thread);

// For a call along an edge whose slot is suspended.
bool should_time_again(Thread& thread, Edge& first);

}  // namespace arcprof::runtime
