#include "tools/support/json.h"

#include <fmt/core.h>
#include <llvm/Support/ConvertUTF.h>

#include <algorithm>

namespace arcprof {
namespace {

// LLVM leaves these characters as they are, but a terminal or a browser might act on them. They
// can only stand in strings, where an escape means the same.
std::string escape(std::string text, bool angle_brackets) {
  const auto is_risky = [&](unsigned char c) { return c >= 0x7f || (angle_brackets && c == '<'); };
  if (std::ranges::none_of(text, is_risky)) return text;
  std::string safe;
  safe.reserve(text.size());
  for (auto next = text.begin(); next != text.end();) {
    const auto risky = std::find_if(next, text.end(), is_risky);
    safe.append(next, risky);
    next = std::find_if_not(risky, text.end(), is_risky);
    llvm::SmallVector<llvm::UTF16> units;
    llvm::convertUTF8ToUTF16String(std::string(risky, next), units);
    for (const llvm::UTF16 unit : units) safe += fmt::format("\\u{:04x}", unit);
  }
  return safe;
}

}  // namespace

std::string Json::document(llvm::function_ref<void(Json&)> members, Place place) {
  std::string text;
  {
    llvm::raw_string_ostream stream(text);
    stream.SetBufferSize(1 << 16);
    Json json(stream, /*IndentSize=*/1);
    json.object([&] { members(json); });
    stream << '\n';
    stream.flush();
  }
  return escape(std::move(text), place == Place::kScriptElement);
}

void Json::line(llvm::function_ref<void(Json&)> members) {
  rawValue([&](llvm::raw_ostream& stream) {
    Json json(stream);
    json.object([&] { members(json); });
  });
}

void Json::put_text(std::string_view bytes) {
  const llvm::StringRef text(bytes);
  llvm::json::isUTF8(text) ? value(text) : value(llvm::json::fixUTF8(text));
}

}  // namespace arcprof
