#include "tools/formats/common/text.h"

#include <fmt/core.h>
#include <llvm/Support/ConvertUTF.h>

#include <algorithm>
#include <unordered_map>
#include <utility>

#include "names/names.h"
#include "tools/support/fit_names.h"

namespace arcprof::formats {
namespace {

bool is_printable(char32_t code) {
  const bool control = code < 0x20 || (code >= 0x7f && code < 0xa0);
  const bool breaks_or_reorders =
      (code >= 0x2028 && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);
  return !control && !breaks_or_reorders && code != 0xfffe && code != 0xffff;
}

// The length of the printable UTF-8 character that starts `text`, or 0.
std::size_t printable_length(std::string_view text) {
  const auto* start = reinterpret_cast<const llvm::UTF8*>(text.data());
  const llvm::UTF8* next = start;
  llvm::UTF32 code = 0;
  const bool valid = llvm::convertUTF8Sequence(&next, start + text.size(), &code,
                                               llvm::strictConversion) == llvm::conversionOK;
  return valid && is_printable(code) ? next - start : 0;
}

// Readers of the text formats skip leading blanks, and could be left with no name at all.
std::string printable_name(std::string_view name) {
  return name.starts_with(' ') ? "\\x20" + printable(name.substr(1)) : printable(name);
}

}  // namespace

std::string printable(std::string_view text) {
  std::string result;
  while (!text.empty()) {
    const std::size_t length = printable_length(text);
    if (length == 0) result += fmt::format("\\x{:02x}", static_cast<unsigned char>(text.front()));
    result += text.substr(0, length);
    text.remove_prefix(std::max<std::size_t>(length, 1));
  }
  return result;
}

std::vector<analysis::FunctionName> printable_names(const Results& results,
                                                    analysis::NameLength length) {
  auto names = analysis::name_functions(results.profile, results.graph, length);
  for (analysis::FunctionName& each : names) {
    each = {.name = printable_name(each.name),
            .object = printable_name(each.object),
            .qualified = printable_name(each.qualified)};
  }
  return names;
}

std::vector<std::string> distinct_names(const Results& results, analysis::NameLength length) {
  const auto names = printable_names(results, length);
  std::unordered_map<std::string_view, int> uses;
  for (const analysis::FunctionName& name : names) ++uses[name.name];
  std::vector<std::string> distinct;
  distinct.reserve(names.size());
  for (const analysis::FunctionName& name : names) {
    distinct.push_back(uses[name.name] > 1 ? name.qualified : name.name);
  }
  return distinct;
}

std::vector<std::string> brief_names(const std::vector<std::string>& distinct,
                                     const std::vector<std::string>& symbols, std::size_t columns) {
  // A number tells namesakes apart, but not what they are. So those start from their whole lists.
  std::vector<std::string> texts = distinct;
  std::unordered_map<std::string, int> uses;
  for (Id id = 0; id < texts.size(); ++id) {
    if (texts[id].find(" #") != std::string::npos)
      texts[id] = printable(names::short_name(symbols[id]));
    ++uses[texts[id]];
  }
  std::vector<NameToFit> names;
  names.reserve(texts.size());
  for (Id id = 0; id < texts.size(); ++id)
    names.push_back({uses[texts[id]] > 1 ? distinct[id] : std::as_const(texts)[id], columns});
  return fit_names(names);
}

std::string command_line(const profile::Process& process) {
  std::string line = process.program;
  for (std::size_t i = 1; i < process.arguments.size(); ++i) line += " " + process.arguments[i];
  return printable(line);
}

std::string count_of(std::uint64_t count, std::string_view one, std::string_view many) {
  return fmt::format("{} {}", count, count == 1 ? one : many);
}

}  // namespace arcprof::formats
