// A longjmp or an exception that lands in uninstrumented code runs no hook, so the frames that it
// abandons stay current. The next call then looks like a new edge, and that is where this checks.
#pragma once

#include "runtime/rows.h"

namespace arcprof::runtime {

// The ancestor that is really making this call, or null if nothing shows that `current` is gone.
// `frame` points to the call's return address.
Node* find_survivor(const Thread& thread, const Node& current, const std::uint64_t* frame);

}  // namespace arcprof::runtime
