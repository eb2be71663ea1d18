// A region is entered and left like a function that is always timed. No frame keeps its token, so
// each thread has a list of them. Nothing depends on that list being right: a region whose function
// has returned stays in it, and one whose fiber has come from another thread is missing.
#pragma once

#include "runtime/callees.h"

namespace arcprof::runtime {

struct Caller {
  std::uint64_t return_address;
  std::uint64_t stack;  // its stack pointer
};

// They return 0 or -errno.
int begin_region(Thread& thread, const char* name, const Caller& caller);
int end_region(Thread& thread, const Caller& caller);

// For a frame that runs again after a throw, jump or switch: its innermost open region, or itself.
Node& innermost_region(const Thread& thread, Node& frame, std::uint64_t stack);

// Whether the function of `frame` has begun this region, which need not be its child.
bool has_begun(const Thread& thread, const Node& frame, const Node& region);

void forget_regions(Thread& thread);

}  // namespace arcprof::runtime
