// Walks a stack that a sample kept, with the unwind tables of the binaries on disk.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "tools/profile/symbols/binary.h"

namespace arcprof::profile {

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

  [[nodiscard]] std::size_t stack_pointer_index() const;
  [[nodiscard]] std::size_t program_counter_index() const;

  [[nodiscard]] virtual const Module* module_at(std::uint64_t address) const = 0;
  [[nodiscard]] virtual std::optional<std::uint64_t> register_value(std::size_t index) const = 0;
  [[nodiscard]] virtual std::optional<std::uint64_t> stack_word(std::uint64_t address) const = 0;
  // Whether code without unwind tables may be taken to have a frame pointer, or to be a PLT entry.
  [[nodiscard]] virtual bool may_guess_at(std::uint64_t address) const = 0;
  // Whether its modules lie at Unwinder::lasting_bias.
  [[nodiscard]] virtual bool has_lasting_addresses() const = 0;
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
  [[nodiscard]] bool has_lasting_addresses() const override { return false; }
};

class MachineUnwinder;

class Unwinder {
 public:
  static constexpr std::uint64_t kLastingSize = std::uint64_t{1} << 32;

  struct Frame {
    const StackView::Module& module;
    std::uint64_t offset;  // the module's own address of the call
    std::uint64_t stack_pointer;
    std::uint64_t frame_pointer;  // 0 if unknown
    bool interrupted;             // by a signal, so the frame before it was no function
  };
  // Returns whether to go on.
  using Visit = std::function<bool(const Frame&)>;

  Unwinder();
  ~Unwinder();
  Unwinder(const Unwinder&) = delete;
  Unwinder& operator=(const Unwinder&) = delete;

  // A place that no other binary ever has, so that its rules need to be worked out only once.
  std::uint64_t lasting_bias(const Binary& binary);

  // A DWARF expression can loop, so work is rationed: by the walk, and by the words of stack read.
  void allow_for_words(std::size_t count);

  // Visits the callers of the sampled frame, innermost first. Returns whether it reached the frame
  // that the tables call the outermost. Visits none if this tool cannot unwind for that machine.
  bool walk(const StackView& view, const Visit& visit);

 private:
  [[nodiscard]] MachineUnwinder* unwinder_for(std::uint32_t machine) const;

  std::unique_ptr<MachineUnwinder> x86_64_;
  std::unique_ptr<MachineUnwinder> aarch64_;
  std::unordered_map<const Binary*, std::uint64_t> biases_;
  std::uint64_t reads_left_;
};

}  // namespace arcprof::profile
