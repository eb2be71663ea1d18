// What unwinding must know about the processor that a profile was recorded on.
#pragma once

#include <cstddef>

#include "tools/profile/unwind/frame_rules.h"

namespace arcprof::profile {

struct Machine {
  // Registers go by their DWARF numbers.
  std::size_t registers;
  std::size_t first_sampled;  // the first of those that a sample keeps
  std::size_t stack_pointer;
  std::size_t frame_pointer;

  // The code where the thread is, which for a caller is its call.
  std::uint64_t (*address_of)(const FrameState& state, const StackView& view);
  // `rule` is null if no unwind table covers that code. The result has no pc if it is unknown.
  FrameState (*caller_of)(const FrameState& callee, const FrameRule* rule, const StackView& view);
};

extern const Machine kX86;
extern const Machine kAarch64;

}  // namespace arcprof::profile
