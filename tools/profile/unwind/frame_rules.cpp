#include "tools/profile/unwind/frame_rules.h"

#include <dwarf.h>
#include <elfutils/libdw.h>
#include <llvm/ADT/SmallVector.h>

#include <cstdlib>
#include <span>

#include "tools/profile/unwind/machine.h"

namespace arcprof::profile {
namespace {

FrameRule::Expression copy_of(std::span<const Dwarf_Op> operations) {
  FrameRule::Expression expression;
  for (const Dwarf_Op& each : operations)
    expression.push_back({each.atom, each.number, each.number2});
  return expression;
}

std::optional<FrameRule> read_rule(Dwarf_CFI* tables, std::uint64_t address,
                                   const Machine& machine) {
  Dwarf_Frame* frame = nullptr;
  if (dwarf_cfi_addrframe(tables, address, &frame) != 0) return std::nullopt;
  const std::unique_ptr<Dwarf_Frame, void (*)(void*)> owner(frame, std::free);
  FrameRule rule;
  rule.return_register =
      static_cast<std::size_t>(dwarf_frame_info(frame, nullptr, nullptr, &rule.is_signal_frame));
  Dwarf_Op* operations = nullptr;
  std::size_t count = 0;
  if (rule.return_register >= machine.registers || dwarf_frame_cfa(frame, &operations, &count) != 0)
    return std::nullopt;
  rule.frame_address = copy_of({operations, count});
  for (std::size_t number = 0; number < machine.registers; ++number) {
    std::array<Dwarf_Op, 3> room{};
    if (dwarf_frame_register(frame, static_cast<int>(number), room.data(), &operations, &count) !=
        0)
      return std::nullopt;
    if (count != 0) rule.saved.push_back({number, copy_of({operations, count})});
    // libdw also calls some registers undefined that the tables merely do not mention.
    if (number == rule.return_register) rule.is_outermost = count == 0 && operations != nullptr;
  }
  return rule;
}

MaybeWord combine(std::uint8_t code, std::uint64_t left, std::uint64_t right) {
  switch (code) {
    case DW_OP_plus:
      return left + right;
    case DW_OP_minus:
      return left - right;
    case DW_OP_mul:
      return left * right;
    case DW_OP_and:
      return left & right;
    case DW_OP_shl:
      return left << right % 64;
    case DW_OP_ge:
      return static_cast<std::int64_t>(left) >= static_cast<std::int64_t>(right);
    default:
      return std::nullopt;
  }
}

// libdw evaluates expressions only inside its own unwinder, which guesses where it has no tables
// and keeps no rule for the next stack. This has the operations that compilers, linkers and
// assembly code use in unwind tables. None of them branches, so every expression ends.
MaybeWord evaluate(const FrameRule::Expression& expression, const FrameState& state,
                   MaybeWord frame_address, const StackView& view) {
  const auto plus = [&](std::uint64_t number, std::uint64_t offset) -> MaybeWord {
    const MaybeWord value = number < state.registers.size() ? state.registers[number] : MaybeWord();
    return value ? MaybeWord(*value + offset) : value;
  };
  llvm::SmallVector<std::uint64_t, 8> stack;
  for (const auto& [code, first, second] : expression) {
    MaybeWord result;
    if (code == DW_OP_call_frame_cfa) {
      result = frame_address;
    } else if (code == DW_OP_bregx || code == DW_OP_regx) {
      result = plus(first, second);
    } else if (code >= DW_OP_breg0 && code <= DW_OP_breg31) {
      result = plus(code - DW_OP_breg0, first);
    } else if (code >= DW_OP_lit0 && code <= DW_OP_lit31) {
      result = code - DW_OP_lit0;
    } else if (code >= DW_OP_const1u && code <= DW_OP_consts) {
      result = first;
    } else if (!stack.empty()) {
      const std::uint64_t top = stack.pop_back_val();
      if (code == DW_OP_drop) continue;
      if (code == DW_OP_stack_value) return top;
      result = code == DW_OP_plus_uconst ? top + first
               : code == DW_OP_deref     ? view.stack_word(top)
               : stack.empty()           ? MaybeWord()
                                         : combine(code, stack.pop_back_val(), top);
    }
    if (!result) return result;
    stack.push_back(*result);
  }
  return stack.empty() ? MaybeWord() : stack.back();
}

}  // namespace

FrameState FrameRule::caller_of(const FrameState& callee, const StackView& view) const {
  const MaybeWord frame = evaluate(frame_address, callee, std::nullopt, view);
  FrameState caller{callee.registers, std::nullopt, !is_signal_frame};
  caller.registers[view.processor().stack_pointer] = frame;
  for (const auto& [number, place] : saved) {
    const MaybeWord found = evaluate(place, callee, frame, view);
    const bool is_value = place.back().code == DW_OP_stack_value || place.back().code == DW_OP_regx;
    caller.registers[number] = is_value || !found ? found : view.stack_word(*found);
  }
  caller.pc = caller.registers[return_register];
  if (caller.follows_call) caller.registers[return_register].reset();  // the call overwrote it
  return caller;
}

FrameRules::FrameRules(const Binary& binary)
    : tables_(dwarf_getcfi_elf(binary.file().get()), dwarf_cfi_end) {}

const FrameRule* FrameRules::at(std::uint64_t address, const Machine& machine) {
  const auto [place, fresh] = rules_.try_emplace(address);
  std::optional<FrameRule>& rule = place->second;
  if (fresh) rule = read_rule(tables_.get(), address, machine);
  return rule ? &*rule : nullptr;
}

}  // namespace arcprof::profile
