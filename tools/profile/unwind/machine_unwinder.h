// The part of unwinding that depends on the machine that a profile was recorded on.
#pragma once

#include <memory>

#include "tools/profile/unwind/unwinder.h"

namespace arcprof::profile {

class MachineUnwinder {
 public:
  virtual ~MachineUnwinder() = default;

  // As Unwinder::walk. Gives up when it has used up `reads_left`.
  virtual bool walk(const StackView& view, const Unwinder::Visit& visit,
                    std::uint64_t& reads_left) = 0;
};

// Null on any other machine, since libunwind is packaged only for its own.
std::unique_ptr<MachineUnwinder> make_x86_64_unwinder();
std::unique_ptr<MachineUnwinder> make_aarch64_unwinder();

// Up to 8 bytes, padded with zeros. None if there are none.
std::optional<std::uint64_t> first_word(std::string_view bytes);

}  // namespace arcprof::profile
