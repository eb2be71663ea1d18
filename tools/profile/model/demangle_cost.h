// A symbol can refer to its own earlier parts, so 300 bytes of it can spell terabytes. LLVM's
// demangler has no limit on that, nor on its depth.
#pragma once

#include <string_view>

namespace arcprof::profile {

// Whether it is a C++ symbol whose name is of modest depth and length. Takes linear time.
bool is_cheap_to_demangle(std::string_view symbol);

}  // namespace arcprof::profile
