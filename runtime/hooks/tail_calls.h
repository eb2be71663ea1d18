// A function in a chain of tail calls stays current after it has jumped, but has no frame.
#pragma once

#include "runtime/tree/child_table.h"

namespace arcprof::runtime {

// Whether `frame` is the base of a chain in which some function has jumped, and that chain's latest
// callee is still open. `place` is an address on the stack that is in use.
bool has_jumped_below(const Node& frame, std::uint64_t place);

}  // namespace arcprof::runtime
