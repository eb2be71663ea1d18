#include "tools/profile/unwind/unwinder.h"

#include <elf.h>

#include <algorithm>
#include <cstring>

#include "tools/profile/unwind/machine_unwinder.h"

namespace arcprof::profile {
namespace {

constexpr std::uint64_t kFirstReads = 1 << 20;
constexpr std::uint64_t kReadsEarnedByAWalk = 1 << 15;
constexpr std::uint64_t kReadsEarnedByAWord = 1 << 9;

}  // namespace

std::optional<std::uint64_t> first_word(std::string_view bytes) {
  if (bytes.empty()) return std::nullopt;
  std::uint64_t word = 0;
  std::memcpy(&word, bytes.data(), std::min(bytes.size(), sizeof word));
  return word;
}

std::size_t StackView::stack_pointer_index() const { return machine == EM_AARCH64 ? 12 : 7; }
std::size_t StackView::program_counter_index() const { return machine == EM_AARCH64 ? 13 : 16; }

const StackView::Module* StackExcerpt::module_at(std::uint64_t address) const {
  const auto found = std::ranges::find_if(modules, [&](const Module& module) {
    return address >= module.start && address < module.end;
  });
  return found != modules.end() ? &*found : nullptr;
}

std::optional<std::uint64_t> StackExcerpt::stack_word(std::uint64_t address) const {
  const std::uint64_t offset = address - registers[stack_pointer_index()];
  return offset < stack.size() ? first_word(std::string_view(stack).substr(offset)) : std::nullopt;
}

Unwinder::Unwinder()
    : x86_64_(make_x86_64_unwinder()),
      aarch64_(make_aarch64_unwinder()),
      reads_left_(kFirstReads) {}

Unwinder::~Unwinder() = default;

std::uint64_t Unwinder::lasting_bias(const Binary& binary) {
  return biases_.try_emplace(&binary, (biases_.size() + 1) * kLastingSize).first->second;
}

void Unwinder::allow_for_words(std::size_t count) { reads_left_ += count * kReadsEarnedByAWord; }

MachineUnwinder* Unwinder::unwinder_for(std::uint32_t machine) const {
  if (machine == EM_AARCH64) return aarch64_.get();
  return machine == EM_X86_64 || machine == 0 ? x86_64_.get() : nullptr;
}

bool Unwinder::walk(const StackView& view, const Visit& visit) {
  reads_left_ += kReadsEarnedByAWalk;
  MachineUnwinder* unwinder = unwinder_for(view.machine);
  return unwinder != nullptr && unwinder->walk(view, visit, reads_left_);
}

}  // namespace arcprof::profile
