// Times some of the calls that the inline hook would only count, so that a function's first calls
// do not have to stand for all. There are three reasons to time one:
//
// - It is drawn at random. Now and then a sample starts a "run" on an untimed edge near it, in
//   which a few of the next calls are timed. Together they stand for all the untimed calls that the
//   edge has had since its last run.
// - The edge has credit, which long calls earn. So a function that turns slow is timed for as long
//   as it stays slow.
// - The user has asked for its function, after the edge became untimed.
//
// The inline hook is made to miss these calls as retiming.h describes.
#pragma once

#include <optional>

#include "runtime/tree/counter_table.h"

namespace arcprof::runtime {

// For a sample that has fallen in `node`.
void start_run(const GlobalLock& guard, Thread& thread, const Node& node);

// These two are for a call along an edge whose slot is suspended. The second gives none if the edge
// has no run.
bool spend_credit(Edge& first);
std::optional<bool> draw_call(Thread& thread, const Edge& first);

// For a timed call that has returned: how many untimed calls it stands for, which may be none.
std::uint64_t end_drawn_call(Thread& thread, const Edge& edge);

// Has that many further calls from `caller` to `callee` timed, if they are untimed.
void grant_credit(const Node& caller, const Node& callee, std::uint64_t calls);

// Carries out what `arcprof control time` has asked for, if anything.
void follow_timed_names();

// The untimed calls of a node so far, from one edge or from any. None if counting takes too long.
std::optional<std::uint64_t> untimed_calls_of(const Node& node, Ref first = 0);

}  // namespace arcprof::runtime
