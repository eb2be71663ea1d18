// The registers and the stack that a sample kept.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "tools/profile/symbols/binary.h"

namespace arcprof::profile {

struct Machine;

// What is known of a thread at one moment.
class StackView {
 public:
  struct Module {
    std::uint64_t start;
    std::uint64_t end;
    std::uint64_t bias;
    const Binary* binary;
    std::size_t tag;  // for the caller's use
  };

  static constexpr std::size_t kRegisters = 17;  // numbered as in format::Excerpt

  std::uint32_t machine = 0;  // as in format::Header

  virtual ~StackView() = default;

  [[nodiscard]] bool has_known_processor() const;
  [[nodiscard]] const Machine& processor() const;
  [[nodiscard]] std::size_t stack_pointer_index() const;
  [[nodiscard]] std::size_t program_counter_index() const;
  // From the binary on disk.
  [[nodiscard]] std::optional<std::uint64_t> code_word(std::uint64_t address) const;

  [[nodiscard]] virtual const Module* module_at(std::uint64_t address) const = 0;
  [[nodiscard]] virtual std::optional<std::uint64_t> register_value(std::size_t index) const = 0;
  [[nodiscard]] virtual std::optional<std::uint64_t> stack_word(std::uint64_t address) const = 0;
  // Whether code without unwind tables may be taken to have a frame pointer, or to be a PLT entry.
  [[nodiscard]] virtual bool may_guess_at(std::uint64_t address) const = 0;
};

// A stack excerpt.
struct StackExcerpt : StackView {
  std::array<std::uint64_t, kRegisters> registers{};
  std::string stack;
  std::vector<Module> modules;

  [[nodiscard]] const Module* module_at(std::uint64_t address) const override;
  [[nodiscard]] std::optional<std::uint64_t> register_value(std::size_t index) const override {
    return registers[index];
  }
  [[nodiscard]] std::optional<std::uint64_t> stack_word(std::uint64_t address) const override;
  [[nodiscard]] bool may_guess_at(std::uint64_t /*address*/) const override { return true; }
};

}  // namespace arcprof::profile
