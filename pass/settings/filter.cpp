#include "pass/settings/filter.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/raw_ostream.h>

#include "pass/settings/regex_signs.h"

#include "arcprof/internal/typed_text.h"

namespace arcprof::pass {
namespace {

using llvm::StringRef;

constexpr std::size_t kMostErrors = 10;
constexpr std::size_t kLongestQuote = 100;

std::string quoted(StringRef text) {
  std::string result;
  llvm::raw_string_ostream out(result);
  out << '\'';
  out.write_escaped(text.take_front(kLongestQuote), /*UseHexEscapes=*/true);
  out << (text.size() > kLongestQuote ? "...'" : "'");
  return out.str();
}

StringRef unquoted(StringRef value) {
  const bool has_quotes = value.size() >= 2 && value.front() == value.back() &&
                          (value.front() == '"' || value.front() == '\'');
  return has_quotes ? value.drop_front().drop_back() : value;
}

}  // namespace

Filter::Filter(llvm::ArrayRef<const char*> arguments) {
  bool follows = false;
  for (StringRef argument : arguments) {
    if (argument == "-Xclang") continue;
    // The driver's spelling, and the front end's.
    if (follows || argument.consume_front("-fplugin-arg-arcprof-")) take_setting(argument);
    follows = argument == "-plugin-arg-arcprof";
  }
}

bool Filter::admits(StringRef symbol, StringRef file) const {
  const bool included = (included_.empty() && included_files_.empty()) ||
                        included_files_.matches(file) || included_.matches(symbol);
  return included && !excluded_files_.matches(file) && !excluded_.matches(symbol);
}

void Filter::take_setting(StringRef setting) {
  const auto [word, value] = setting.split('=');
  if (word == "stamp") return;  // only there to change a compiler cache's key
  if (word == "list") return read_list(value);
  if (setting == "light" || setting == "work") {
    (setting == "light" ? light_ : work_) = true;
    return;
  }
  const std::string fault = add_rule(word, value.trim(), "");
  if (!fault.empty()) errors_.push_back("bad setting " + quoted(setting) + ": " + fault + ".");
}

void Filter::read_list(StringRef path) {
  const auto file = llvm::MemoryBuffer::getFile(path);
  if (!file) {
    errors_.push_back("cannot read the list '" + path.str() + "': " + file.getError().message() +
                      ".");
    return;
  }
  const std::string text = plain_text((*file)->getBuffer());
  StringRef rest = text;
  for (std::size_t number = 1; !rest.empty() && errors_.size() < kMostErrors; ++number) {
    const StringRef line = without_comment(rest.split('\n').first.trim());
    rest = rest.split('\n').second;
    if (line.empty()) continue;
    const StringRef word = line.take_front(line.find_first_of(" ="));
    StringRef value = line.drop_front(word.size()).ltrim();
    value.consume_front("=");
    const std::string fault =
        add_rule(word, unquoted(value.ltrim()), path + ":" + llvm::Twine(number) + ": ");
    if (!fault.empty()) {
      errors_.push_back(path.str() + ":" + std::to_string(number) + ": bad line " + quoted(line) +
                        ": " + fault + ".");
    }
  }
}

std::string Filter::add_rule(StringRef word, StringRef value, const llvm::Twine& place) {
  if (word == "min-size") {
    return value.getAsInteger(10, min_size_) ? "min-size needs a whole number of instructions" : "";
  }
  const bool include = word == "include" || word == "include-file";
  const bool names_files = word == "include-file" || word == "exclude-file";
  FunctionPatterns& functions = word == "count-calls" ? libraries_
                                : include             ? included_
                                                      : excluded_;
  if (!include && !names_files && word != "exclude" && word != "count-calls") {
    return "it must start with include, exclude, include-file, exclude-file, min-size or "
           "count-calls";
  }
  if (value.empty()) return "the pattern is missing";
  if (llvm::any_of(value, [](unsigned char c) { return c < ' ' && c != '\t'; })) {
    return "the pattern holds a control character";
  }
  if (names_files) {
    (include ? included_files_ : excluded_files_).add(value);
  } else if (std::string fault = functions.add(value); !fault.empty()) {
    return fault;
  }
  const StringRef sign = names_files ? regex_sign_in_file(value) : regex_sign_in_function(value);
  if (!sign.empty() && warnings_.size() < kMostErrors) {
    warnings_.push_back(place.str() + quoted(value) + " may match nothing: " + quoted(sign) +
                        " looks like a regular expression, but only * and ? are special here.");
  }
  return {};
}

}  // namespace arcprof::pass
