// What a compiler's command line asks for.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace arcprof::wrapper {

using Words = std::vector<std::string>;

inline void append(Words& words, const Words& more) {
  words.insert(words.end(), more.begin(), more.end());
}

// An option --arcprof-NAME=VALUE.
struct Setting {
  std::string name;
  std::string value;
};

enum class LastStep : std::uint8_t { kPreprocess, kCompile, kLink };

struct Invocation {
  Words words;    // for the compiler: as given, without the settings
  Words options;  // with response files read, and without the words that are an option's value
  Words sources;  // C, C++ and LLVM's code, but not assembly
  Words inputs;   // every file, the sources included
  std::string output;
  std::string target;   // as clang's --target gives it
  Words linker_choice;  // the options that decide which linker runs
  std::vector<Setting> settings;
  LastStep last_step = LastStep::kLink;

  [[nodiscard]] bool has(const std::string& option) const;
  [[nodiscard]] bool compiles() const;
  // An executable or a shared library.
  [[nodiscard]] bool links() const;
  [[nodiscard]] bool links_statically() const;
};

// Throws std::runtime_error for a setting without a value.
Invocation read_invocation(const Words& arguments);

}  // namespace arcprof::wrapper
