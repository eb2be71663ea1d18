// A binary's unwind tables, as libdw reads them. For each instruction they give a rule that leads
// from the registers of a function to those of its caller.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <unordered_map>
#include <vector>

#include "tools/profile/unwind/stack_view.h"

struct Dwarf_CFI_s;

namespace arcprof::profile {

using MaybeWord = std::optional<std::uint64_t>;

// A thread in one frame.
struct FrameState {
  std::array<MaybeWord, 32> registers;  // by their DWARF numbers
  MaybeWord pc;
  bool follows_call = false;    // otherwise the thread was interrupted there
  bool has_exact_stack = true;  // otherwise the stack pointer is only a lower bound
};

struct FrameRule {
  struct Operation {
    std::uint8_t code;  // a DW_OP_ constant
    std::uint64_t first = 0;
    std::uint64_t second = 0;
  };
  using Expression = std::vector<Operation>;
  struct Saved {
    std::size_t number;
    Expression place;
  };

  Expression frame_address;  // which is the caller's stack pointer
  std::vector<Saved> saved;  // the other registers are unchanged
  std::size_t return_register = 0;
  bool is_outermost = false;
  bool is_signal_frame = false;

  // What depends on an unknown register or word of the stack is unknown.
  [[nodiscard]] FrameState caller_of(const FrameState& callee, const StackView& view) const;
};

class FrameRules {
 public:
  explicit FrameRules(const Binary& binary);

  // Null if no table covers it.
  const FrameRule* at(std::uint64_t address, const Machine& machine);

 private:
  std::shared_ptr<Dwarf_CFI_s> tables_;
  std::unordered_map<std::uint64_t, std::optional<FrameRule>> rules_;
};

}  // namespace arcprof::profile
