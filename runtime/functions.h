// Copies descriptors into the profile, so that a report needs no binary for instrumented code.
#pragma once

#include "arcprof/abi.h"
#include "runtime/profile_file.h"

namespace arcprof::runtime {

// Numbers start after this one, which stands for a system site.
inline constexpr std::uint32_t kSystemSiteNumber = 1;

// The high copy of the number keeps keys apart when a thread's address is added; the low one
// chooses a slot.
constexpr std::uint64_t key_of(std::uint32_t number) {
  return std::uint64_t{number} << 40 | std::uint64_t{number} * sizeof(format::Slot);
}

inline std::uint32_t number_of(const abi::Descriptor& descriptor) {
  return static_cast<std::uint32_t>(read_once(descriptor.key) >> 40);
}

// `code` is any address inside the function. Returns its record, or none if the file is full.
Ref register_function(const Exclusive& guard, abi::Descriptor& descriptor, std::uint64_t code);

// This process's record for a function that it, or an ancestor, recorded.
Ref import_function(const Exclusive& guard, Ref function);

struct CodeRange {
  std::uint64_t start = 0;
  std::uint64_t end = 0;

  [[nodiscard]] bool holds(std::uint64_t address) const {
    return address >= start && address < end;
  }
  [[nodiscard]] bool holds_return(std::uint64_t address) const { return holds(address - 1); }
};

// Looks `code` up in a module's .eh_frame_hdr, which may be null. Empty if it is not there.
CodeRange function_around(const std::uint8_t* index, std::uint64_t code);

// Where the function's code is now. Empty if that is unknown, or for none.
CodeRange code_of(Ref function);

}  // namespace arcprof::runtime
