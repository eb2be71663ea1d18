// Regions: stretches of code that the program names through the C API. A region is entered and left
// like a function that is always timed. It has no frame in which to keep its token, so each thread
// has a list of the tokens of its open regions.
//
// Nothing depends on that list being right. A region that an exception has passed stays in it, and
// one whose fiber has come from another thread is missing.
#pragma once

#include "runtime/tree/child_table.h"

namespace arcprof::runtime {

struct Caller {
  std::uint64_t return_address;
  std::uint64_t stack;  // its stack pointer
};

// Returns a positive number that stands for the name, or -errno.
int begin_region(Thread& thread, const char* name, const Caller& caller);
// Refuses to end a region of another number, unless that is 0. Returns 0 or -errno.
int end_region(Thread& thread, std::uint64_t number, const Caller& caller);

// Such a node stays timed, so that its return can drop the regions that it leaves open.
bool begins_regions(const Node& node);
void drop_open_regions(Thread& thread, Ref frame);

// For a frame that runs again after a throw, jump or switch: its innermost open region, or itself.
Node& innermost_region(const Thread& thread, Node& frame, std::uint64_t stack);

// Whether the function of `frame` has begun this region, which need not be its child.
bool has_begun(const Thread& thread, const Node& frame, const Node& region);

void forget_regions(Thread& thread);

}  // namespace arcprof::runtime
