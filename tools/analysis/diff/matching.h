// Finds the same function in two builds, whatever their folders, lines and version numbers.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "tools/profile/model/profile.h"

namespace arcprof::analysis {

// Without what compilers add to copies and local symbols, such as ".constprop.0" or ".llvm.123".
std::string stable_symbol(std::string_view symbol);

// Whether the compiler split this off from a function, whose call of it is then no call at all.
bool is_piece(std::string_view symbol);

// "libfoo.so" for "/x/libfoo-1.2.so.3".
std::string stable_object(const std::string& path);

struct BuiltFunction {
  std::string symbol;  // stable
  std::string name;    // demangled
  std::string object;  // stable
  std::string object_path;
  std::string file;
  bool instrumented = false;
  bool region = false;

  auto operator<=>(const BuiltFunction&) const = default;
};

// Indices into the two lists. One side is empty for a new or a vanished function. A side has
// several if nothing tells which is which.
struct Match {
  std::vector<profile::Id> before;
  std::vector<profile::Id> after;
};

// Every function is in one match.
std::vector<Match> match_functions(const std::vector<BuiltFunction>& before,
                                   const std::vector<BuiltFunction>& after);

}  // namespace arcprof::analysis
