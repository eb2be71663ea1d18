#include "tools/wrapper/compiler.h"

#include <sys/utsname.h>

#include <algorithm>
#include <charconv>
#include <cstdlib>
#include <iterator>
#include <sstream>
#include <stdexcept>
#include <string_view>
#include <utility>

#include "tools/wrapper/process.h"

namespace arcprof::wrapper {
namespace {

namespace fs = std::filesystem;

// As Make would split it, unless the whole is a path with spaces.
Words split_command(const std::string& command) {
  if (command.find('/') != std::string::npos && !find_programs(command).empty()) return {command};
  std::istringstream stream(command);
  return {std::istream_iterator<std::string>(stream), {}};
}

Words from_variable(Language language) {
  const char* value = std::getenv(language == Language::kC ? "ARCPROF_CC" : "ARCPROF_CXX");
  return split_command(value != nullptr ? value : "");
}

// Turns "ccache gcc-12" into "ccache g++-12", or back. Empty if no word has a known name.
Words partner(Words command, Language wanted) {
  for (std::string& word : command) {
    const std::string name = fs::path(word).filename();
    if (word.starts_with('-') || name.ends_with("cache")) continue;
    for (auto [from, to] :
         {std::pair<std::string, std::string>{"clang", "clang++"}, {"gcc", "g++"}, {"cc", "c++"}}) {
      if (wanted == Language::kC) std::swap(from, to);
      const std::size_t at = name.rfind(from);
      if (at == std::string::npos) continue;
      word.replace(word.size() - name.size() + at, from.size(), to);
      return command;
    }
  }
  return {};
}

Words default_compiler(Language language, const fs::path& plugins) {
  std::vector<int> versions;
  std::error_code ignored;
  for (const fs::directory_entry& entry : fs::directory_iterator(plugins, ignored)) {
    const int version = number_after("pass-", entry.path().filename().string());
    if (version != 0) versions.push_back(version);
  }
  std::ranges::sort(versions, std::greater());
  const std::string clang = language == Language::kC ? "clang" : "clang++";
  for (const int version : versions) {
    const std::string name = clang + "-" + std::to_string(version);
    if (!find_programs(name).empty()) return {name};
  }
  if (!find_programs(clang).empty() && std::ranges::count(versions, clang_version({clang})) != 0) {
    return {clang};
  }
  return {language == Language::kC ? "gcc" : "g++"};
}

}  // namespace

int number_after(std::string_view mark, std::string_view text) {
  int number = 0;
  const std::size_t at = text.find(mark);
  if (at != std::string_view::npos) {
    std::from_chars(text.data() + at + mark.size(), text.data() + text.size(), number);
  }
  return number;
}

Words choose_compiler(Language language, const std::string& chosen, const fs::path& plugins) {
  const Language other = language == Language::kC ? Language::kCxx : Language::kC;
  Words command = split_command(chosen);
  if (command.empty()) command = from_variable(language);
  if (command.empty()) command = partner(from_variable(other), language);
  return command.empty() ? default_compiler(language, plugins) : command;
}

int clang_version(const Words& compiler) {
  // Asking takes as long as compiling a small file, so a name that tells is believed.
  const std::string name = fs::path(compiler.back()).filename();
  for (const char* prefix : {"clang-", "clang++-"}) {
    const int version = name.starts_with(prefix) ? number_after(prefix, name) : 0;
    if (version != 0) return version;
  }
  if (number_after("gcc-", name) != 0 || number_after("g++-", name) != 0) return 0;

  Words command = compiler;
  append(command, {"-E", "-dM", "-x", "c", "/dev/null"});
  const std::string macros = output_of(command);
  if (number_after("#define __GNUC__ ", macros) == 0) {
    throw std::runtime_error("'" + compiler.front() +
                             "' does not answer as clang or GCC would. Name one of those in "
                             "ARCPROF_CC or ARCPROF_CXX");
  }
  return number_after("#define __clang_major__ ", macros);
}

std::string host_machine() {
  utsname system{};
  uname(&system);
  return system.machine;
}

std::string target_machine(const Words& compiler, const Invocation& invocation) {
  Words words = compiler;
  append(words, invocation.expanded);
  const Invocation whole = read_invocation(words);
  if (whole.has("-m32") || whole.has("-mx32") || whole.has("-m16")) return "i386";
  std::string triple = whole.target;
  for (const std::string& word : compiler) {
    const std::string name = fs::path(word).filename();
    if (triple.empty() && name.find("-linux-") != std::string::npos) triple = name;
  }
  if (triple.empty()) return host_machine();
  if (triple.find("-linux") == std::string::npos)
    return triple == "x86_64" || triple == "aarch64" ? triple + "-none" : triple;
  const std::string machine = triple.substr(0, triple.find('-'));
  return machine == "amd64" ? "x86_64" : machine == "arm64" ? "aarch64" : machine;
}

}  // namespace arcprof::wrapper
