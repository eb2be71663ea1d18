#include "tools/profile/unwind/machine.h"

namespace arcprof::profile {
namespace x86_64 {
namespace {

constexpr std::size_t kFramePointer = 6;
constexpr std::size_t kStackPointer = 7;
constexpr std::size_t kReturnAddress = 16;

std::uint64_t address_of(const FrameState& state, const StackView& /*view*/) {
  return state.pc.value_or(0) - (state.follows_call ? 1 : 0);
}

// lld gives PLT entries no unwind tables. Each is `[endbr64;] [bnd] jmp *slot(%rip)`.
bool is_in_plt(const StackView& view, std::uint64_t pc) {
  std::uint64_t code = view.code_word(pc).value_or(0);
  if (static_cast<std::uint32_t>(code) == 0xfa1e0ff3) code >>= 32;
  return (code & 0xffff) == 0x25ff || (code & 0xffffff) == 0x25fff2;
}

FrameState caller_of(const FrameState& callee, const FrameRule* rule, const StackView& view) {
  if (rule != nullptr) return rule->caller_of(callee, view);
  const std::uint64_t address = address_of(callee, view);
  if (!view.may_guess_at(address) || !view.module_at(address)->binary->has_unwind_index())
    return {};
  const MaybeWord stack = callee.registers[kStackPointer];
  const MaybeWord frame = callee.registers[kFramePointer];
  FrameState caller;
  caller.follows_call = true;
  if (stack && !callee.follows_call && is_in_plt(view, address)) {
    caller.registers = callee.registers;
    caller.registers[kStackPointer] = *stack + 8;
    caller.pc = view.stack_word(*stack);
  } else if (frame && frame >= stack) {
    caller.registers[kFramePointer] = view.stack_word(*frame);
    caller.registers[kStackPointer] = *frame + 16;
    caller.pc = view.stack_word(*frame + 8);
  }
  return caller;
}

}  // namespace
}  // namespace x86_64

const Machine kX86{x86_64::kReturnAddress + 1, 0,
                   x86_64::kStackPointer,      x86_64::kFramePointer,
                   x86_64::address_of,         x86_64::caller_of};

}  // namespace arcprof::profile
