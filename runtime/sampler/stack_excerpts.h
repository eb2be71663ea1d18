// Stores samples. Samples with the same node, address and callers share one record, so they take
// space by their variety and not by the length of the run.
//
// The current node tells which instrumented functions are on the stack. If the sample fell in other
// code, such as libc's, an excerpt is kept too: the registers, and the stack up to the innermost
// instrumented frame.
//
//   stack pointer                                                        top of the stack
//   | memcpy | qsort | the current node's function | its callers, known from the tree |
//   '--- excerpt ----'
//
// The stack is never unwound here, since unwinders take locks and open files. The tool does that,
// from a bounded number of excerpts or from full_stacks.h.
#pragma once

#include <ucontext.h>

#include "runtime/tree/counter_table.h"

namespace arcprof::runtime {

void store_sample(const GlobalLock& guard, const Node& node, const ucontext_t& context,
                  std::uint64_t weight_ns, bool in_kernel);

void forget_samples(const GlobalLock& guard);

}  // namespace arcprof::runtime
