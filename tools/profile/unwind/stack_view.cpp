#include "tools/profile/unwind/stack_view.h"

#include <elf.h>

#include <algorithm>
#include <cstring>

#include "tools/profile/unwind/machine.h"

namespace arcprof::profile {
namespace {

// Up to 8 bytes, padded with zeros. None if there are none.
std::optional<std::uint64_t> first_word(std::string_view bytes) {
  if (bytes.empty()) return std::nullopt;
  std::uint64_t word = 0;
  std::memcpy(&word, bytes.data(), std::min(bytes.size(), sizeof word));
  return word;
}

}  // namespace

bool StackView::has_known_processor() const {
  return machine == EM_AARCH64 || machine == EM_X86_64 || machine == 0;
}

const Machine& StackView::processor() const { return machine == EM_AARCH64 ? kAarch64 : kX86; }

std::size_t StackView::stack_pointer_index() const { return machine == EM_AARCH64 ? 12 : 7; }
std::size_t StackView::program_counter_index() const { return machine == EM_AARCH64 ? 13 : 16; }

std::optional<std::uint64_t> StackView::code_word(std::uint64_t address) const {
  const Module* module = module_at(address);
  return module != nullptr ? first_word(module->binary->memory_at(address - module->bias))
                           : std::nullopt;
}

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

}  // namespace arcprof::profile
