// Short names for compilers, such as "clang 19.1.7" or "GCC 12.2.0".
#pragma once

#include <set>
#include <string>
#include <string_view>

namespace arcprof::profile {

// `identity` is what the compiler calls itself, as in "Debian clang version 19.1.7 (3~deb12u1)".
std::string compiler_name(std::string_view identity);

// Those in the .comment section of an ELF file, for code that the pass has left no note about. The
// start-up code is GCC's in any program, so GCC is named only if no other compiler is.
std::set<std::string> compilers_in_comment(std::string_view file);

}  // namespace arcprof::profile
