// A whole stack as the runtime keeps it: only the words that point into code or into the stack.
#pragma once

#include <unordered_map>
#include <vector>

#include "arcprof/internal/stack_format.h"
#include "tools/profile/file/record_index.h"
#include "tools/profile/file/records.h"
#include "tools/profile/load/resolver.h"

namespace arcprof::profile {

// One file's chunks. Their words are given the addresses that the unwinder wants.
class StackChunks {
 public:
  struct Word {
    std::uint64_t address;
    std::uint64_t value;
  };

  StackChunks(const RecordIndex& index, const Resolver& resolver, Unwinder& unwinder)
      : index_(index), resolver_(resolver), unwinder_(unwinder) {}

  // Returns whether the record made sense.
  bool read(const format::StackChunk& raw, format::Ref ref);

  std::uint64_t lasting_address(Address address);

 private:
  friend class SparseStack;

  struct Chunk {
    Id outer;
    std::array<Word, format::StackChunk::kWords> words;  // at falling addresses
  };

  // False if it names a record that is not there.
  bool find_outer(format::Ref ref, Id& chunk) const;
  std::optional<std::uint64_t> value_of(const format::StackWord& raw);
  // The address below which the words that follow a chunk must lie.
  [[nodiscard]] std::uint64_t end_of(Id chunk) const;

  const RecordIndex& index_;
  const Resolver& resolver_;
  Unwinder& unwinder_;
  std::vector<Chunk> chunks_;
  std::unordered_map<format::Ref, Id> ids_;
  std::unordered_map<std::uint64_t, StackView::Module> modules_;  // by bias
};

class SparseStack : public StackView {
 public:
  SparseStack(StackChunks& chunks, Address sampled, bool in_plt)
      : chunks_(chunks), sampled_(chunks.lasting_address(sampled)), in_plt_(in_plt) {}

  // Takes what follows a sample. Returns whether it made sense.
  bool read(Cursor& tail);

  // The chunk that, with those outside it, holds all words from this address up. kNone if none
  // does. Stacks that share it are the same from there on.
  [[nodiscard]] Id chunk_from(std::uint64_t address) const;
  [[nodiscard]] bool is_empty_from(std::uint64_t address) const {
    return !is_in_tip(address) && chunk_from(address) == kNone;
  }

  [[nodiscard]] const Module* module_at(std::uint64_t address) const override;
  [[nodiscard]] std::optional<std::uint64_t> register_value(std::size_t index) const override;
  [[nodiscard]] std::optional<std::uint64_t> stack_word(std::uint64_t address) const override;
  [[nodiscard]] bool may_guess_at(std::uint64_t address) const override {
    return in_plt_ && address == sampled_;  // lld gives the PLT no unwind tables
  }

 private:
  [[nodiscard]] bool is_in_tip(std::uint64_t address) const {
    return !tip_.empty() && address <= tip_.front().address;
  }

  StackChunks& chunks_;
  std::uint64_t sampled_;
  bool in_plt_;
  std::array<std::optional<std::uint64_t>, kRegisters> registers_;
  std::vector<StackChunks::Word> tip_;
  mutable std::vector<Id> chain_;  // outwards, only as far as has been asked for
};

}  // namespace arcprof::profile
