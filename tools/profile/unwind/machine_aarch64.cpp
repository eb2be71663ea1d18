#include <dwarf.h>

#include <algorithm>

#include "tools/profile/unwind/machine.h"

namespace arcprof::profile {
namespace aarch64 {
namespace {

constexpr std::size_t kFirstKept = 19;  // of the registers in an excerpt
constexpr std::size_t kFramePointer = 29;
constexpr std::size_t kLinkRegister = 30;
constexpr std::size_t kStackPointer = 31;

// Among an excerpt's registers. A whole stack lacks it, and its addresses have no signatures.
constexpr std::size_t kSignatureBits = 14;
constexpr std::uint64_t kSignalReturn = 0xd4000001'd2801168;  // mov x8, #139; svc #0
// x0 to x30, sp and pc, from the stack pointer with which a handler returns.
constexpr std::uint64_t kInterruptedRegisters = 312;

// A PLT entry or a veneer. Neither has unwind tables or a frame, and each ends in br x16 or br x17.
bool is_in_stub(const StackView& view, std::uint64_t pc) {
  constexpr std::uint64_t kLongestStub = 24;
  for (std::uint64_t offset = 0; offset < kLongestStub; offset += 4) {
    const auto instruction = static_cast<std::uint32_t>(view.code_word(pc + offset).value_or(0));
    if ((instruction | 0x20) == 0xd61f0220) return true;
  }
  return false;
}

// The one binary that is on no disk.
bool is_vdso(const Binary& binary) {
  return binary.found_at().empty() && !binary.has_unwind_index() && !binary.memory_at(0).empty();
}

FrameState interrupted_state(const StackView& view, std::uint64_t stack_pointer) {
  const auto saved = [&](std::uint64_t number) {
    return view.stack_word(stack_pointer + kInterruptedRegisters + 8 * number);
  };
  FrameState state;
  for (std::uint32_t number = 0; number <= kStackPointer; ++number)
    state.registers[number] = saved(number);
  state.pc = saved(kStackPointer + 1);
  return state;
}

std::uint64_t without_signature(const StackView& view, std::uint64_t address) {
  return address & ~view.register_value(kSignatureBits).value_or(0);
}

// The vDSO has no unwind tables, but all its functions that make calls keep frame records.
FrameState vdso_caller_state(const StackView& view, const FrameState& callee) {
  const MaybeWord record = callee.registers[kFramePointer];
  const MaybeWord link = callee.registers[kLinkRegister];
  MaybeWord saved_link;
  if (record) saved_link = view.stack_word(*record + 8);
  FrameState caller;
  caller.has_exact_stack = false;
  caller.follows_call = true;
  const bool has_no_record =
      link && link != saved_link &&
      view.module_at(without_signature(view, *link)) != view.module_at(callee.pc.value_or(0));
  if (has_no_record) {
    caller.registers[kFramePointer] = record;
    caller.registers[kStackPointer] = callee.registers[kStackPointer];
    caller.pc = without_signature(view, *link);
  } else if (saved_link) {
    caller.registers[kFramePointer] = view.stack_word(*record);
    caller.registers[kStackPointer] = *record + 16;
    caller.pc = without_signature(view, *saved_link);
  }
  return caller;
}

// Past the vDSO, only the frame pointer tells where the frame is. It points to its saved old value.
FrameState caller_by_frame_pointer(const FrameState& callee, FrameRule rule,
                                   const StackView& view) {
  const auto saved = std::ranges::find(rule.saved, kFramePointer, &FrameRule::Saved::number);
  if (saved == rule.saved.end() || saved->place.back().code != DW_OP_plus_uconst) return {};
  rule.frame_address = {{DW_OP_bregx, kFramePointer, -saved->place.back().first}};
  return rule.caller_of(callee, view);
}

bool is_in_signal_return(const FrameState& state, const StackView& view) {
  return view.code_word(state.pc.value_or(0)) == kSignalReturn;
}

std::uint64_t address_of(const FrameState& state, const StackView& view) {
  return state.pc.value_or(0) - (state.follows_call && !is_in_signal_return(state, view) ? 1 : 0);
}

FrameState caller_of(const FrameState& callee, const FrameRule* rule, const StackView& view) {
  if (is_in_signal_return(callee, view))
    return interrupted_state(view, callee.registers[kStackPointer].value_or(0));
  const std::uint64_t address = address_of(callee, view);
  if (is_vdso(*view.module_at(address)->binary)) return vdso_caller_state(view, callee);
  FrameState caller;
  if (rule != nullptr) {
    caller = callee.has_exact_stack ? rule->caller_of(callee, view)
                                    : caller_by_frame_pointer(callee, *rule, view);
  } else if (!callee.follows_call && is_in_stub(view, address)) {
    caller = {callee.registers, callee.registers[kLinkRegister], true};
    caller.registers[kLinkRegister].reset();
  }
  if (caller.pc) caller.pc = without_signature(view, *caller.pc);
  return caller;
}

}  // namespace
}  // namespace aarch64

const Machine kAarch64{aarch64::kStackPointer + 1, aarch64::kFirstKept, aarch64::kStackPointer,
                       aarch64::kFramePointer,     aarch64::address_of, aarch64::caller_of};

}  // namespace arcprof::profile
