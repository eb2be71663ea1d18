#include "tools/profile/demangle.h"

#include <llvm/Demangle/Demangle.h>

#include <algorithm>
#include <cstddef>

namespace arcprof::profile {
namespace {

// The demangler recurses, so a damaged file must not choose its depth.
constexpr std::size_t kLongestSymbol = 8 << 10;

}  // namespace

std::string demangle(const std::string& symbol) {
  if (!symbol.starts_with("_Z") || symbol.size() > kLongestSymbol) return symbol;
  const std::size_t suffix = std::min(symbol.find('@'), symbol.size());
  return llvm::demangle(symbol.substr(0, suffix)) + symbol.substr(suffix);
}

}  // namespace arcprof::profile
