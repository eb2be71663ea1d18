#include "tools/profile/load/sparse_stack.h"

#include <algorithm>
#include <functional>
#include <span>

namespace arcprof::profile {
namespace {

using format::StackWord;
using Word = StackChunks::Word;

constexpr std::uint64_t kOrigin = std::uint64_t{1} << 62;  // far above any binary

std::uint64_t address_of(std::uint32_t place) { return kOrigin - place; }

std::optional<std::uint64_t> word_at(std::span<const Word> words, std::uint64_t address) {
  const auto found = std::ranges::lower_bound(words, address, std::greater(), &Word::address);
  if (found == words.end() || found->address != address) return std::nullopt;
  return found->value;
}

}  // namespace

std::uint64_t StackChunks::lasting_address(Address address) {
  const Binary& binary = resolver_.binary_of(address.module);
  const std::uint64_t bias = unwinder_.lasting_bias(binary);
  modules_.try_emplace(
      bias, StackView::Module{bias, bias + Unwinder::kLastingSize, bias, &binary, address.module});
  return bias + address.offset % Unwinder::kLastingSize;
}

bool StackChunks::find_outer(format::Ref ref, Id& chunk) const {
  const auto found = ids_.find(ref);
  chunk = found != ids_.end() ? found->second : kNone;
  return ref == 0 || chunk != kNone;
}

std::optional<std::uint64_t> StackChunks::value_of(const StackWord& raw) {
  if (raw.object == 0) return address_of(raw.value);
  const Id module = index_.find(raw.object, format::Kind::kObject);
  if (module == kNone) return std::nullopt;
  return lasting_address({module, raw.value});
}

std::uint64_t StackChunks::end_of(Id chunk) const {
  return chunk != kNone ? chunks_[chunk].words.back().address : kOrigin;
}

bool StackChunks::read(const format::StackChunk& raw, format::Ref ref) {
  Chunk chunk{};
  if (!find_outer(raw.outer, chunk.outer)) return false;
  std::uint64_t end = end_of(chunk.outer);
  for (std::size_t index = 0; index < chunk.words.size(); ++index) {
    const std::optional<std::uint64_t> value = value_of(raw.words[index]);
    if (!value || address_of(raw.words[index].place) >= end) return false;
    end = address_of(raw.words[index].place);
    chunk.words[index] = {end, *value};
  }
  ids_[ref] = static_cast<Id>(chunks_.size());
  chunks_.push_back(chunk);
  unwinder_.allow_for_words(chunk.words.size());
  return true;
}

bool SparseStack::read(Cursor& tail) {
  format::StackTip tip{};
  Id outer = kNone;
  if (!tail.take(tip) || tip.words > format::StackChunk::kWords + kRegisters ||
      !chunks_.find_outer(tip.outer, outer)) {
    return false;
  }
  if (outer != kNone) chain_.push_back(outer);
  std::uint64_t end = chunks_.end_of(outer);
  for (std::uint32_t count = 0; count < tip.words; ++count) {
    StackWord raw{};
    const std::optional<std::uint64_t> value =
        tail.take(raw) ? chunks_.value_of(raw) : std::nullopt;
    if (!value) return false;
    if (const std::uint32_t index = raw.place - StackWord::kFirstRegister; index < kRegisters) {
      registers_[index] = value;
    } else if (address_of(raw.place) < end) {
      end = address_of(raw.place);
      tip_.push_back({end, *value});
    } else {
      return false;
    }
  }
  return true;
}

Id SparseStack::chunk_from(std::uint64_t address) const {
  if (chain_.empty() || is_in_tip(address)) return kNone;
  const auto lies_below = [&](Id chunk) {
    return chunks_.chunks_[chunk].words.front().address < address;
  };
  while (lies_below(chain_.back())) {
    const Id outer = chunks_.chunks_[chain_.back()].outer;
    if (outer == kNone) return kNone;
    chain_.push_back(outer);
  }
  return *std::ranges::partition_point(chain_, lies_below);
}

const StackView::Module* SparseStack::module_at(std::uint64_t address) const {
  const auto found = chunks_.modules_.find(address - address % Unwinder::kLastingSize);
  return found != chunks_.modules_.end() ? &found->second : nullptr;
}

std::optional<std::uint64_t> SparseStack::register_value(std::size_t index) const {
  return index == program_counter_index() ? sampled_ : registers_[index];
}

std::optional<std::uint64_t> SparseStack::stack_word(std::uint64_t address) const {
  if (kOrigin - address > StackWord::kFirstRegister) return std::nullopt;
  if (is_in_tip(address)) return word_at(tip_, address);
  const Id chunk = chunk_from(address);
  return chunk != kNone ? word_at(chunks_.chunks_[chunk].words, address) : std::nullopt;
}

}  // namespace arcprof::profile
