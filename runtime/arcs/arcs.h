// The slow path of the arc hook, which gives each new pair of a return address and a callee its Arc
// record. The runtime does not work out whose address that is: the tool does.
//
// A function with the default hooks takes the current context for its caller. That is wrong if
// light code stands between the two. So a context that is known to call light code keeps its calls
// off the inline hook, and each of them is counted here too, for the tool to correct.
#pragma once

#include "arcprof/internal/abi.h"
#include "runtime/tree/counter_table.h"

// `return_address` is in its place on the stack, and `code` is the hook's own address.
extern "C" void arcprof_count(arcprof::abi::Descriptor& descriptor,
                              const std::uint64_t& return_address, std::uint64_t code);

namespace arcprof::runtime {

// Whether some light function has run in this process.
extern bool has_light_code;

inline bool calls_light_code(const Node& context) {
  if (!has_light_code) [[likely]]
    return false;
  const Ref function = frame_of(context).function;
  return function == 0 ||
         (at<format::Function>(function).record.flags & format::Function::kCallsLight) != 0;
}

// For a call of a function with the default hooks, from a context that calls light code.
void count_call_in_context(Thread& thread, Node& context, abi::Descriptor& descriptor,
                           std::uint64_t return_address, std::uint64_t code);

}  // namespace arcprof::runtime
