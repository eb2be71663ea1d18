// A longjmp or an exception that lands in uninstrumented code runs no hook, so the frames that it
// abandons stay current. The next call then looks like a new edge, and that is where this checks.
#pragma once

#include "runtime/rows.h"

namespace arcprof::runtime {

// The ancestor that is really making this call, or null if nothing shows that `current` is gone.
Node* find_survivor(const Thread& thread, const Node& current, std::uint64_t return_address,
                    std::uint64_t stack_pointer);

}  // namespace arcprof::runtime
