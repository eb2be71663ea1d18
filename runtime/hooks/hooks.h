// The slow paths of the entry and exit hooks (arcprof/internal/abi.h). The inline hooks come here,
// through entry_points.S, for every call that has no slot in the counter table. That is each call
// at first: it is timed, until its edge has shown that its calls are many and short.
#pragma once

#include <cstdint>

#include "arcprof/internal/abi.h"
#include "runtime/hooks/layout.h"
#include "runtime/tree/counter_table.h"

extern "C" {
// `return_address` is in its place on the stack, `code` is any address in the function, and `stack`
// is its stack pointer.
std::uint64_t arcprof_enter(arcprof::abi::Descriptor& descriptor,
                            const std::uint64_t& return_address, std::uint64_t code,
                            std::uint64_t stack);
void arcprof_leave(std::uint64_t unused, std::uint64_t token);
}

namespace arcprof::runtime {

inline constexpr std::uint64_t kTimed = std::uint64_t{1} << 63;  // in a token

// For a timed call's token.
inline Edge& edge_of(std::uint64_t token) {
  return at<Edge>(static_cast<Ref>((token ^ kTimed) >> TOKEN_START_BITS));
}

// Makes `node` current, or nowhere() for null. Returns the time.
std::uint64_t move_to(Thread& thread, Node* node);

// Counts a call along the edge, and makes its callee current. Returns the token for its return.
std::uint64_t enter_timed(Thread& thread, Edge& edge);

// The context that a token returns to.
Handle caller_of(std::uint64_t token);

}  // namespace arcprof::runtime
