#include "tools/wrapper/invocation.h"

#include <algorithm>
#include <cctype>
#include <filesystem>
#include <fstream>
#include <stdexcept>
#include <string_view>

namespace arcprof::wrapper {
namespace {

constexpr std::string_view kSettingPrefix = "--arcprof-";
constexpr int kDeepestResponseFile = 16;  // ends a file that names itself

// Each list has a space before and after every word.
constexpr std::string_view kTakeNextWord =
    " -A -B -D -F -I -L -MF -MJ -MQ -MT -T -U -Xassembler -Xclang -Xlinker -Xpreprocessor -arch"
    " -aux-info -dumpbase -dumpbase-ext -dumpdir -e -idirafter -imacros -imultilib -include"
    " -include-pch -iprefix -iquote -isysroot -isystem -ivfsoverlay -iwithprefix"
    " -iwithprefixbefore -l -mllvm -o -rpath -specs -target -u -wrapper -x -z --config --param"
    " --serialize-diagnostics --sysroot ";
constexpr std::string_view kSourceExtensions =
    " .c .i .C .cc .cp .cpp .CPP .cxx .c++ .ii .cppm .ccm .cxxm .ixx .m .mm .cu .ll .bc ";
constexpr std::string_view kHeaderExtensions = " .h .H .hh .hp .hpp .HPP .hxx .h++ .tcc ";
constexpr std::string_view kStopAfterPreprocessing = " -E -M -MM ";
constexpr std::string_view kStopAfterCompiling = " -c -S -r -fsyntax-only --precompile --analyze ";

bool is_in(std::string_view list, const std::string& word) {
  return word.find(' ') == std::string::npos && list.find(" " + word + " ") != std::string::npos;
}

// By the rules that GCC and clang share.
Words split_response_file(std::istream& file) {
  Words words;
  bool in_word = false;
  char quote = '\0';
  for (char next = '\0'; file.get(next);) {
    if (quote == '\0' && std::isspace(static_cast<unsigned char>(next)) != 0) {
      in_word = false;
      continue;
    }
    if (!in_word) words.emplace_back();
    in_word = true;
    if (next == '\\') {
      if (file.get(next)) words.back() += next;
    } else if (quote != '\0' ? next == quote : next == '"' || next == '\'') {
      quote = quote != '\0' ? '\0' : next;
    } else {
      words.back() += next;
    }
  }
  return words;
}

// A pipe is left unread: its content would be lost to the compiler.
Words expand(const std::string& word, int depth = 0) {
  std::error_code ignored;
  if (!word.starts_with('@') || depth == kDeepestResponseFile ||
      !std::filesystem::is_regular_file(word.substr(1), ignored)) {
    return {word};
  }
  std::ifstream file(word.substr(1));
  Words words;
  for (const std::string& inner : split_response_file(file)) {
    std::ranges::move(expand(inner, depth + 1), std::back_inserter(words));
  }
  return words;
}

bool is_setting(const std::string& word) { return word.starts_with(kSettingPrefix); }

Setting read_setting(const std::string& word) {
  const std::size_t equals = word.find('=');
  if (equals == std::string::npos || equals + 1 == word.size()) {
    throw std::runtime_error(word + " needs a value: write " + word.substr(0, equals) + "=VALUE");
  }
  return {word.substr(kSettingPrefix.size(), equals - kSettingPrefix.size()),
          word.substr(equals + 1)};
}

bool chooses_linker(const std::string& option) {
  return option.starts_with("-fuse-ld=") || option.starts_with("--ld-path=") ||
         option.starts_with("-B") || option.starts_with("--target=") || option == "-target";
}

void classify(const Words& words, Invocation& invocation) {
  std::string language = "none";
  std::size_t headers = 0;
  for (std::size_t at = 0; at < words.size(); ++at) {
    const std::string& word = words[at];
    if (!word.starts_with('-') || word == "-") {
      const std::string extension = std::filesystem::path(word).extension();
      const bool by_name = language == "none";
      const bool is_header =
          by_name ? is_in(kHeaderExtensions, extension) : language.ends_with("-header");
      // A precompiled header needs the flags of the files that will use it.
      if (is_header ||
          (by_name ? is_in(kSourceExtensions, extension) : !language.starts_with("assembler"))) {
        invocation.sources.push_back(word);
      }
      headers += is_header ? 1 : 0;
      invocation.inputs.push_back(word);
      continue;
    }
    const bool takes_next = is_in(kTakeNextWord, word) && at + 1 < words.size();
    const std::string value = takes_next ? words[++at] : word.substr(2);
    invocation.options.push_back(word);
    if (word.starts_with("-x")) language = value;
    if (word.starts_with("-o")) invocation.output = value;
    if (word == "-target") invocation.target = value;
    if (word.starts_with("--target=")) invocation.target = word.substr(word.find('=') + 1);
    if (chooses_linker(word)) {
      invocation.linker_choice.push_back(word);
      if (takes_next) invocation.linker_choice.push_back(value);
    }
    if (is_in(kStopAfterPreprocessing, word)) invocation.last_step = LastStep::kPreprocess;
    if (is_in(kStopAfterCompiling, word)) {
      invocation.last_step = std::min(invocation.last_step, LastStep::kCompile);
    }
  }
  if (headers == invocation.inputs.size()) {
    invocation.last_step = std::min(invocation.last_step, LastStep::kCompile);
  }
}

}  // namespace

bool Invocation::has(const std::string& option) const {
  return std::ranges::find(options, option) != options.end();
}

bool Invocation::compiles() const { return !sources.empty() && last_step != LastStep::kPreprocess; }

bool Invocation::links() const { return last_step == LastStep::kLink; }

bool Invocation::links_statically() const {
  return links() && !has("-shared") && (has("-static") || has("--static") || has("-static-pie"));
}

Invocation read_invocation(const Words& arguments) {
  Invocation invocation;
  Words all;
  for (const std::string& argument : arguments) {
    const Words words = expand(argument);
    // A response file may be too long for a command line, so it stays one unless it has to change.
    const bool stays = std::ranges::none_of(words, is_setting);
    if (stays) invocation.words.push_back(argument);
    for (const std::string& word : words) {
      if (is_setting(word)) {
        invocation.settings.push_back(read_setting(word));
        continue;
      }
      all.push_back(word);
      if (!stays) invocation.words.push_back(word);
    }
  }
  classify(all, invocation);
  return invocation;
}

}  // namespace arcprof::wrapper
