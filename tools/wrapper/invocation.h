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

// As far as the usual options tell. link_step.h has the last word on whether there is a link.
enum class LastStep : std::uint8_t { kPreprocess, kCompile, kLink };

struct Invocation {
  Words words;     // for the compiler: as given, without the settings, and fit to be added to
  Words expanded;  // the same, with response files read
  Words options;   // those of them that are options, without their values
  Words inputs;    // files, and libraries named with -l
  bool has_sources = false;  // an input that is not known to be assembly or machine code
  std::string output;
  std::string target;  // as clang's --target gives it
  std::vector<Setting> settings;
  LastStep last_step = LastStep::kLink;

  [[nodiscard]] bool has(const std::string& option) const;
  [[nodiscard]] bool compiles() const;
};

// Throws std::runtime_error for a setting without a value.
Invocation read_invocation(const Words& arguments);

// By the rules for response files that GCC and clang share.
Words split_words(const std::string& text);

// The words in the file if the word is @FILE, or else the word itself.
Words expand_response_file(const std::string& word, int depth = 0);

}  // namespace arcprof::wrapper
