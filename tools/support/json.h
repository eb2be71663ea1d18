// Writes JSON, as a stream: a tree of values would take several times the memory.
#pragma once

#include <llvm/Support/JSON.h>

#include <cstdint>
#include <optional>
#include <ranges>
#include <string>
#include <string_view>
#include <type_traits>

namespace arcprof {

class Json : public llvm::json::OStream {
 public:
  using OStream::OStream;

  enum class Place : std::uint8_t { kFile, kScriptElement };

  // One object, with a line for each member. It is ASCII, whatever bytes its strings hold.
  static std::string document(llvm::function_ref<void(Json&)> members, Place place = Place::kFile);

  // Takes text, a number, a list of those, an optional one, or a function that writes a value.
  template <typename Value>
  void put(const Value& given) {
    if constexpr (std::is_convertible_v<Value, std::string_view> &&
                  !std::is_null_pointer_v<Value>) {
      put_text(given);
    } else if constexpr (std::is_invocable_v<Value>) {
      given();
    } else if constexpr (std::ranges::range<Value>) {
      array([&] {
        for (const auto& item : given) put(item);
      });
    } else {
      value(given);
    }
  }

  template <typename Value>
  void put(const std::optional<Value>& given) {
    given ? put(*given) : value(nullptr);
  }

  template <typename Value>
  void field(std::string_view key, const Value& given) {
    attributeBegin(key);
    put(given);
    attributeEnd();
  }

  // Null unless `known`.
  template <typename Value>
  void field_if(bool known, std::string_view key, const Value& given) {
    known ? field(key, given) : attribute(key, nullptr);
  }

  // An object on one line, which suits grep and diff.
  void line(llvm::function_ref<void(Json&)> members);

  // A list with a line for each item, whose members are written by write(json, item).
  template <typename Items, typename Write>
  void lines(std::string_view key, const Items& items, Write write) {
    attributeArray(key, [&] {
      for (const auto& item : items) line([&](Json& json) { write(json, item); });
    });
  }

 private:
  void put_text(std::string_view bytes);
};

}  // namespace arcprof
