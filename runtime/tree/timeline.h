// Writes each thread's ring of events: the beginnings and ends of its timed calls.
// arcprof/internal/timeline.h shows the ring.
//
// Events are written during a pause too, so that a call which is still open when recording resumes
// has both its ends. But a call that lies wholly in the pause is taken back when it ends, so a
// pause does not overwrite what was recorded before it.
#pragma once

#include "arcprof/internal/timeline.h"
#include "runtime/tree/child_table.h"

namespace arcprof::runtime {

using format::Timeline;

// For a thread that has just got its record. It goes without if there is no room.
void start_timeline(const GlobalLock& guard, Thread& thread);

// Whether new threads had better take over the rings of those that have ended.
bool are_timelines_large();

// The low bits of `name` tell a call from others along its edge.
void note_begin(Timeline& timeline, const Edge& edge, std::uint64_t name, std::uint64_t now);
void note_end(Timeline& timeline, const Edge& edge, std::uint64_t name, std::uint64_t duration,
              std::uint64_t now);
// After a throw, a jump or a stack switch. `name` is that of the node's call, or 0 if unknown.
void note_move(Timeline& timeline, const Node& node, std::uint64_t name, std::uint64_t now);

}  // namespace arcprof::runtime
