// A binary's unwind tables, read by LLVM, as far as aarch64's compilers use them for calls.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>

#include "tools/profile/symbols/binary.h"

namespace arcprof::profile {

// How to find a caller's registers at one instruction. Registers go by their DWARF numbers.
struct FrameRule {
  static constexpr std::uint32_t kRegisters = 32;

  struct Register {
    enum class Place : std::uint8_t { kUnchanged, kInFrame, kInRegister, kUndefined, kUnknown };
    Place place = Place::kUnchanged;
    std::int32_t where = 0;  // the offset from the frame's address, or the other register
  };

  // The frame's address is the caller's stack pointer: this register plus this offset.
  std::uint32_t base = 0;
  std::int32_t offset = 0;
  std::uint32_t return_register = 0;
  std::array<Register, kRegisters> registers;
};

class FrameRules {
 public:
  explicit FrameRules(const Binary& binary);
  ~FrameRules();
  FrameRules(const FrameRules&) = delete;
  FrameRules& operator=(const FrameRules&) = delete;

  // Null if no table covers it, or if only a DWARF expression gives the frame's address.
  const FrameRule* at(std::uint64_t address);

 private:
  struct Tables;
  std::unique_ptr<Tables> tables_;
};

}  // namespace arcprof::profile
