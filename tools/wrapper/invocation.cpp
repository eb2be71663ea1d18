#include "tools/wrapper/invocation.h"

#include <algorithm>
#include <cctype>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <sstream>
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
    " --for-linker --language --output --serialize-diagnostics --sysroot ";
// Any other file may be a source: flags that a compiler has no use for do no harm, and missing ones
// would.
constexpr std::string_view kNotSourceExtensions = " .o .obj .lo .a .so .ld .lds .s .S .sx .asm ";
constexpr std::string_view kStopAfterPreprocessing = " -E -M -MM --preprocess ";
constexpr std::string_view kStopAfterCompiling = " -c -S -fsyntax-only --precompile --analyze ";

bool is_in(std::string_view list, const std::string& word) {
  return word.find(' ') == std::string::npos && list.find(" " + word + " ") != std::string::npos;
}

bool is_setting(const std::string& word) { return word.starts_with(kSettingPrefix); }

Setting read_setting(const std::string& word) {
  const std::size_t equals = word.find('=');
  if (const std::string name = word.substr(0, equals);
      name == "--arcprof-light" || name == "--arcprof-work") {
    if (equals != std::string::npos) throw std::runtime_error(name + " takes no value");
    return {name.substr(kSettingPrefix.size()), ""};
  }
  if (equals == std::string::npos || equals + 1 == word.size()) {
    throw std::runtime_error(word + " needs a value: write " + word.substr(0, equals) + "=VALUE");
  }
  return {word.substr(kSettingPrefix.size(), equals - kSettingPrefix.size()),
          word.substr(equals + 1)};
}

bool may_be_source(const std::string& file, const std::string& language) {
  if (language != "none") return !language.starts_with("assembler");
  return !is_in(kNotSourceExtensions, std::filesystem::path(file).extension()) &&
         file.find(".so.") == std::string::npos;
}

// As in -Wl,--whole-archive,libx.a.
void find_linker_inputs(const std::string& list, Words& inputs) {
  std::istringstream words(list);
  for (std::string word; std::getline(words, word, ',');) {
    if (std::error_code ignored; std::filesystem::is_regular_file(word, ignored)) {
      inputs.push_back(word);
    }
  }
}

void classify(const Words& words, Invocation& invocation) {
  std::string language = "none";
  for (std::size_t at = 0; at < words.size(); ++at) {
    const std::string& word = words[at];
    if (!word.starts_with('-') || word == "-") {
      invocation.has_sources |= may_be_source(word, language);
      invocation.inputs.push_back(word);
      continue;
    }
    const bool takes_next = is_in(kTakeNextWord, word) && at + 1 < words.size();
    const std::size_t joined_at = word.starts_with("--") ? word.find('=') + 1 : 2;
    const std::string value = takes_next ? words[++at] : word.substr(joined_at);
    invocation.options.push_back(word);
    if (word.starts_with("-x") || word.starts_with("--language")) language = value;
    if (word.starts_with("-o") || word == "--output") invocation.output = value;
    if (word == "-target" || word.starts_with("--target=")) invocation.target = value;
    if (word.starts_with("-l")) invocation.inputs.push_back(word);
    if (word.starts_with("-Wl,") || word == "-Xlinker")
      find_linker_inputs(value, invocation.inputs);
    if (is_in(kStopAfterPreprocessing, word)) invocation.last_step = LastStep::kPreprocess;
    if (is_in(kStopAfterCompiling, word)) {
      invocation.last_step = std::min(invocation.last_step, LastStep::kCompile);
    }
  }
}

// A response file may be too long for a command line, so it stays one unless it has to change. A
// pipe cannot be read again.
bool can_stay(const std::string& argument, const Words& words) {
  std::error_code ignored;
  return argument.starts_with('@') &&
         std::filesystem::is_regular_file(argument.substr(1), ignored) &&
         std::ranges::none_of(words, is_setting) && std::ranges::count(words, "--") == 0;
}

}  // namespace

Words split_words(const std::string& text) {
  std::istringstream file(text);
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

Words expand_response_file(const std::string& word, int depth) {
  if (!word.starts_with('@') || depth == kDeepestResponseFile) return {word};
  std::ifstream file(word.substr(1));
  if (std::error_code ignored; !file || std::filesystem::is_directory(word.substr(1), ignored)) {
    return {word};
  }
  Words words;
  for (const std::string& inner : split_words({std::istreambuf_iterator<char>(file), {}})) {
    std::ranges::move(expand_response_file(inner, depth + 1), std::back_inserter(words));
  }
  return words;
}

bool Invocation::has(const std::string& option) const {
  return std::ranges::find(options, option) != options.end();
}

bool Invocation::compiles() const { return has_sources && last_step != LastStep::kPreprocess; }

Invocation read_invocation(const Words& arguments) {
  Invocation invocation;
  bool only_files_follow = false;
  for (const std::string& argument : arguments) {
    Words words = expand_response_file(argument);
    const bool stays = !only_files_follow && can_stay(argument, words);
    if (stays) invocation.words.push_back(argument);
    for (std::string& word : words) {
      // After -- the compiler would take the wrapper's own flags for files, so it goes.
      if (only_files_follow && word.starts_with('-') && word != "-") word.insert(0, "./");
      const bool is_a_value =
          !invocation.expanded.empty() && is_in(kTakeNextWord, invocation.expanded.back());
      if (word == "--" && !is_a_value) {
        only_files_follow = true;
      } else if (is_setting(word)) {
        invocation.settings.push_back(read_setting(word));
      } else {
        invocation.expanded.push_back(word);
        if (!stays) invocation.words.push_back(word);
      }
    }
  }
  classify(invocation.expanded, invocation);
  return invocation;
}

}  // namespace arcprof::wrapper
