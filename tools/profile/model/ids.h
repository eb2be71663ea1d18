// Ids, and the lists that they index. Each list of the model has its own type of id, so that the
// compiler refuses a function's id where a context's is meant.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <iterator>
#include <limits>
#include <type_traits>
#include <utility>
#include <vector>

namespace arcprof::profile {

// An index into a list that never leaves one file of the source, and so needs no type of its own.
using Id = std::uint32_t;

// No item. It converts to every type of id, and is greater than any real one.
inline constexpr struct None {
  constexpr operator Id() const { return std::numeric_limits<Id>::max(); }
} kNone;

template <typename Tag>
class TypedId {
 public:
  constexpr TypedId(None /*none*/ = kNone) {}
  constexpr explicit TypedId(std::size_t index) : index_(static_cast<Id>(index)) {}
  template <typename Other>
  explicit TypedId(TypedId<Other>) = delete;

  constexpr operator Id() const { return index_; }

  constexpr auto operator<=>(const TypedId&) const = default;
  constexpr bool operator==(const TypedId&) const = default;
  template <typename Other>
  bool operator==(TypedId<Other>) const = delete;

 private:
  Id index_ = kNone;
};

using ObjectId = TypedId<struct ObjectTag>;
using FunctionId = TypedId<struct FunctionTag>;
using LocationId = TypedId<struct LocationTag>;
using ProcessId = TypedId<struct ProcessTag>;
using ThreadId = TypedId<struct ThreadTag>;
using ContextId = TypedId<struct ContextTag>;
using MetricId = TypedId<struct MetricTag>;

// The ids from `first` up to `last`, which is left out, for a range-based loop.
template <typename ItemId>
struct IdRange {
  struct Iterator {
    ItemId operator*() const { return ItemId(index); }
    void operator++() { index += step; }
    bool operator!=(const Iterator& other) const { return index != other.index; }

    std::size_t index;
    std::size_t step;
  };

  [[nodiscard]] Iterator begin() const { return {first, step}; }
  [[nodiscard]] Iterator end() const { return {last, step}; }
  [[nodiscard]] IdRange reversed() const { return {last - step, first - step, -step}; }

  std::size_t first;
  std::size_t last;
  std::size_t step = 1;
};

// A vector that refuses the ids of other lists.
template <typename ItemId, typename Item>
class List : public std::vector<Item> {
  using Base = std::vector<Item>;

 public:
  using Base::Base;
  using Base::operator[];

  template <typename Tag>
    requires(!std::is_same_v<TypedId<Tag>, ItemId>)
  void operator[](TypedId<Tag>) = delete;
  template <typename Tag>
    requires(!std::is_same_v<TypedId<Tag>, ItemId>)
  void operator[](TypedId<Tag>) const = delete;

  ItemId add(Item item) {
    this->push_back(std::move(item));
    return last_id();
  }
  [[nodiscard]] ItemId last_id() const { return ItemId(this->size() - 1); }
  [[nodiscard]] IdRange<ItemId> ids(std::size_t first = 0) const { return {first, this->size()}; }

  // For a list that translates ids: none stays none.
  [[nodiscard]] Item translate(ItemId id) const { return id == kNone ? Item(kNone) : (*this)[id]; }
};

// Two ids as one key of a hash table. Either may be none. Before version 19, LLVM's tables hash
// only the lower half of a key, so that half depends on both.
constexpr std::uint64_t key_of(Id high, Id low) {
  return std::uint64_t{high + 1} << 32 | (low + 1 + (high + 1) * 0x9e3779b1U);
}

}  // namespace arcprof::profile

template <typename Tag>  // NOLINTNEXTLINE(bugprone-std-namespace-modification): for our own type
struct std::hash<arcprof::profile::TypedId<Tag>> : std::hash<arcprof::profile::Id> {};
