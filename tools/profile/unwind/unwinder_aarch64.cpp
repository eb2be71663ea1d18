// Not by libunwind, whose aarch64 library is not packaged for other machines.
#include <unordered_map>

#include "tools/profile/unwind/frame_rules.h"
#include "tools/profile/unwind/machine_unwinder.h"

namespace arcprof::profile {
namespace {

using Value = std::optional<std::uint64_t>;
using Place = FrameRule::Register::Place;

constexpr std::uint32_t kFirstKept = 19;  // of the registers in an excerpt
constexpr std::uint32_t kFramePointer = 29;
constexpr std::uint32_t kLinkRegister = 30;
constexpr std::uint32_t kStackPointer = 31;

// Among an excerpt's registers. A whole stack lacks it, and its addresses have no signatures.
constexpr std::size_t kSignatureBits = 14;
constexpr std::uint64_t kSignalReturn = 0xd4000001'd2801168;  // mov x8, #139; svc #0
// x0 to x30, sp and pc, from the stack pointer with which a handler returns.
constexpr std::uint64_t kInterruptedRegisters = 312;

struct State {
  std::array<Value, FrameRule::kRegisters> registers;
  Value pc;
  bool has_exact_stack = true;  // otherwise the stack pointer is only a lower bound
  bool follows_call = false;    // otherwise the thread was interrupted there
};

Value code_at(const StackView& view, std::uint64_t address) {
  const StackView::Module* module = view.module_at(address);
  return module != nullptr ? first_word(module->binary->memory_at(address - module->bias))
                           : std::nullopt;
}

// A PLT entry or a veneer. Neither has unwind tables or a frame, and each ends in br x16 or br x17.
bool is_in_stub(const StackView& view, std::uint64_t pc) {
  constexpr std::uint64_t kLongestStub = 24;
  for (std::uint64_t offset = 0; offset < kLongestStub; offset += 4) {
    const auto instruction = static_cast<std::uint32_t>(code_at(view, pc + offset).value_or(0));
    if ((instruction | 0x20) == 0xd61f0220) return true;
  }
  return false;
}

// The one binary that is on no disk.
bool is_vdso(const Binary& binary) {
  return binary.found_at().empty() && !binary.unwind_index() && !binary.memory_at(0).empty();
}

State sampled_state(const StackView& view) {
  State state;
  for (std::uint32_t number = kFirstKept; number <= kStackPointer; ++number)
    state.registers[number] = view.register_value(number - kFirstKept);
  state.pc = view.register_value(view.program_counter_index());
  return state;
}

State interrupted_state(const StackView& view, std::uint64_t stack_pointer) {
  const auto saved = [&](std::uint64_t number) {
    return view.stack_word(stack_pointer + kInterruptedRegisters + 8 * number);
  };
  State state;
  for (std::uint32_t number = 0; number <= kStackPointer; ++number)
    state.registers[number] = saved(number);
  state.pc = saved(kStackPointer + 1);
  return state;
}

std::uint64_t without_signature(const StackView& view, std::uint64_t address) {
  return address & ~view.register_value(kSignatureBits).value_or(0);
}

// The vDSO has no unwind tables, but all its functions that make calls keep frame records.
State vdso_caller_state(const StackView& view, const State& callee) {
  const Value record = callee.registers[kFramePointer];
  const Value link = callee.registers[kLinkRegister];
  Value saved_link;
  if (record) saved_link = view.stack_word(*record + 8);
  State caller;
  caller.has_exact_stack = false;
  caller.follows_call = true;
  const bool has_no_record =
      link && link != saved_link &&
      view.module_at(without_signature(view, *link)) != view.module_at(*callee.pc);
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

// The caller's stack pointer.
Value frame_address(const State& callee, const FrameRule& rule) {
  std::uint32_t base = rule.base;
  std::int64_t offset = rule.offset;
  if (base == kStackPointer && !callee.has_exact_stack) {
    if (rule.registers[kFramePointer].place != Place::kInFrame) return std::nullopt;
    base = kFramePointer;  // which points to where its old value is saved
    offset = -std::int64_t{rule.registers[kFramePointer].where};
  }
  const Value value = callee.registers[base];
  return value ? Value(*value + static_cast<std::uint64_t>(offset)) : std::nullopt;
}

State caller_state(const StackView& view, const State& callee, const FrameRule& rule) {
  const Value found = frame_address(callee, rule);
  if (!found) return {};
  const std::uint64_t frame = *found;
  State caller;
  for (std::uint32_t number = 0; number < kStackPointer; ++number) {
    const auto [place, where] = rule.registers[number];
    Value& value = caller.registers[number];
    if (place == Place::kUnchanged) value = callee.registers[number];
    if (place == Place::kInRegister) value = callee.registers[static_cast<std::size_t>(where)];
    if (place == Place::kInFrame)
      value = view.stack_word(frame + static_cast<std::uint64_t>(std::int64_t{where}));
  }
  caller.registers[kStackPointer] = frame;
  if (const Value address = caller.registers[rule.return_register])
    caller.pc = without_signature(view, *address);
  caller.follows_call = true;
  caller.registers[kLinkRegister].reset();  // the call overwrote it
  return caller;
}

class Aarch64Unwinder : public MachineUnwinder {
 public:
  bool walk(const StackView& view, const Unwinder::Visit& visit,
            std::uint64_t& reads_left) override {
    State state = sampled_state(view);
    for (bool sampled = true; state.pc && reads_left != 0; sampled = false) {
      --reads_left;
      const Value stack_pointer = state.registers[kStackPointer];
      const bool in_signal_return = code_at(view, *state.pc) == kSignalReturn;
      const std::uint64_t address = *state.pc - (state.follows_call && !in_signal_return ? 1 : 0);
      const StackView::Module* module = view.module_at(address);
      if (module == nullptr || !stack_pointer) return false;
      const std::uint64_t offset = address - module->bias;
      if (!sampled && !visit({*module, offset, *stack_pointer,
                              state.registers[kFramePointer].value_or(0), !state.follows_call})) {
        return false;
      }
      if (in_signal_return) {
        state = interrupted_state(view, *stack_pointer);
        continue;
      }
      if (is_vdso(*module->binary)) {
        state = vdso_caller_state(view, state);
        continue;
      }
      const FrameRule* rule =
          rules_.try_emplace(module->binary, *module->binary).first->second.at(offset);
      if (rule == nullptr && !state.follows_call && is_in_stub(view, address)) rule = &kNoFrame;
      if (rule == nullptr) return false;
      if (rule->registers[rule->return_register].place == Place::kUndefined) return true;
      state = caller_state(view, state, *rule);
    }
    return false;
  }

 private:
  static constexpr FrameRule kNoFrame{kStackPointer, 0, kLinkRegister, {}};

  std::unordered_map<const Binary*, FrameRules> rules_;
};

}  // namespace

std::unique_ptr<MachineUnwinder> make_aarch64_unwinder() {
  return std::make_unique<Aarch64Unwinder>();
}

}  // namespace arcprof::profile
