#pragma once

#include <string>

namespace arcprof::profile {

// Returns the symbol itself if it is not a C++ one.
std::string demangle(const std::string& symbol);

}  // namespace arcprof::profile
