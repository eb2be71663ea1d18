// Samples that keep all of their stack. Code without hooks and light code need them, since
// nothing else tells who their callers are. Stacks share their outer parts, as
// arcprof/internal/stack_format.h shows.
//
// As the room for them runs low, or for a very large stack, fewer samples are kept and each stands
// for more time. So no stack has to be cut.
#pragma once

#include "runtime/tree/counter_table.h"

namespace arcprof::runtime {

using Registers = decltype(format::Excerpt::registers);

// Call once, at the start.
void keep_full_stacks();
// The same once light code has run. Safe in a hook.
void keep_stacks_of_light_code();
bool keeps_full_stacks();
bool has_room_for_stacks();

// The calling thread's frames lie in the `size` bytes below `top`.
void set_stack_bounds(std::uint64_t top, std::uint64_t size);

// For a sample below a callback. Without `arcprof record`, only the thread's own stack is read.
bool is_worth_full_stack(const Registers& registers);

// The time that this sample is to stand for; 0 if it is to be passed over.
std::uint64_t thin_out(const Registers& registers, std::uint64_t weight_ns);

// The same for a wait, whose stack is read at the expense of running time.
std::uint64_t thin_out_wait(const Registers& registers, std::uint64_t wait_ns);
void store_wait(const GlobalLock& guard, const Node& site, const Registers& registers,
                std::uint64_t wait_ns);

// The record for this stack, made if need be. Null if there is no room.
format::Sample* sample_with_stack(const GlobalLock& guard, const Node& node,
                                  const Registers& registers, const format::Mapping& running);

// The registers of the code that has called a wrapper, as they will be after the return.
struct CallRegisters {
  std::uint64_t return_address;
  std::uint64_t stack_pointer;
  std::uint64_t frame_pointer;
};

// It looks like a sample that fell in the call instruction. None if it cannot be kept.
Ref store_call_stack(const GlobalLock& guard, const Node& node, const CallRegisters& call);

void forget_stacks(const GlobalLock& guard);

}  // namespace arcprof::runtime
