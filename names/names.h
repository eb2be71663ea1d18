// The ways to spell a function's symbol: in full, shortened for a report, and as a pattern may name
// it. The pass and the tool share this code, so a name from a report works in a pattern.
//
// Each spelling is printed from the demangler's parse of the symbol. Demangled text cannot be taken
// apart reliably: a `>` in it may close a template, name an operator or compare two numbers.
//
// This library is compiled once, with the demangler of the newest LLVM that the build has found,
// and is linked into the pass for every LLVM. So no type of LLVM may appear here.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace arcprof::names {

// The next three return the symbol itself if it is not a C++ one, or would take too much time or
// stack to demangle.

std::string full_name(std::string_view symbol);

// The name as a programmer would write it: std::string, and no return type, constraints, default
// allocators, inline or anonymous namespaces, ABI tags or module. While it is longer than `width`,
// template arguments and then parameters give way to "...". What remains may still be longer.
std::string short_name(std::string_view symbol, std::size_t width = std::string::npos);

// The qualified name alone: "ns::Box::get" for int ns::Box<int>::get<0>(bool) const.
std::string bare_name(std::string_view symbol);

struct Spellings {
  std::vector<std::string> names;       // from the full one to the bare one, without parameters
  std::vector<std::string> signatures;  // with parameters
};

// Empty if it is not a C++ symbol. It takes one of any length, so the symbol must be a compiler's.
Spellings spellings(std::string_view symbol);

}  // namespace arcprof::names
