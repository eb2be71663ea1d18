#include "tools/profile/unwind/unwinder.h"

#include "tools/profile/unwind/machine.h"

namespace arcprof::profile {
namespace {

constexpr std::uint64_t kStepsEarnedByAWalk = 1 << 14;
constexpr std::uint64_t kStepsEarnedByAWord = 1 << 7;

FrameState sampled_state(const StackView& view) {
  const Machine& machine = view.processor();
  FrameState state;
  for (std::size_t number = machine.first_sampled; number < machine.registers; ++number)
    state.registers[number] = view.register_value(number - machine.first_sampled);
  state.pc = view.register_value(view.program_counter_index());
  return state;
}

}  // namespace

std::uint64_t Unwinder::lasting_bias(const Binary& binary) {
  return biases_.try_emplace(&binary, (biases_.size() + 1) * kLastingSize).first->second;
}

void Unwinder::allow_for_words(std::size_t count) { steps_left_ += count * kStepsEarnedByAWord; }

bool Unwinder::walk(const StackView& view, const Visit& visit) {
  if (!view.has_known_processor()) return false;
  const Machine& machine = view.processor();
  steps_left_ += kStepsEarnedByAWalk;
  FrameState state = sampled_state(view);
  for (bool sampled = true; state.pc && steps_left_ != 0; sampled = false) {
    --steps_left_;
    const std::uint64_t address = machine.address_of(state, view);
    const MaybeWord stack_pointer = state.registers[machine.stack_pointer];
    const StackView::Module* module = view.module_at(address);
    if (module == nullptr || !stack_pointer) return false;
    const std::uint64_t offset = address - module->bias;
    if (!sampled &&
        !visit({*module, offset, *stack_pointer, state.registers[machine.frame_pointer].value_or(0),
                !state.follows_call})) {
      return false;
    }
    const FrameRule* rule =
        rules_.try_emplace(module->binary, *module->binary).first->second.at(offset, machine);
    if (rule != nullptr && rule->is_outermost) return true;
    state = machine.caller_of(state, rule, view);
  }
  return false;
}

}  // namespace arcprof::profile
