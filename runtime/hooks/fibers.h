// A fiber library without hooks switches stacks unseen, and leaves the other fiber's context
// current.
//
// That shows when a fiber's first function is called, on a stack that is not the thread's own. From
// then on the thread counts no call inline. Each entry notes its frame in a table, by its stack
// pointer, and looks there for its caller's:
//
//   stack pointer at the call -> the frame whose code holds the return address -> its node
//
// The table is only a cache, which all threads share. If it has no answer the current node stands.
#pragma once

#include "runtime/tree/counter_table.h"

namespace arcprof::runtime {

// For a call from a new site. `return_address` is in its place on the stack.
bool is_unseen_switch(const Node& current, const std::uint64_t& return_address);
void start_tracking_fibers(const GlobalLock& guard, Thread& thread);

// The rest is for a thread that tracks fibers.

// Notes the frame that has just become current.
void note_frame(const Thread& thread, const std::uint64_t& return_address,
                std::uint64_t stack_pointer);

// Makes the frame current that is calling with this stack pointer and return address.
void move_to_calling_frame(Thread& thread, std::uint64_t stack_pointer,
                           std::uint64_t return_address);

// The node that a signal has interrupted. Does not make it current.
Node& interrupted_frame(const GlobalLock& guard, Thread& thread, Node& current,
                        const ucontext_t& context);

// Notes that the time since the last clock reading may belong to either node.
void mark_switch(Node& from, Node& to);

}  // namespace arcprof::runtime
