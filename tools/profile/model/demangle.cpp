#include "tools/profile/model/demangle.h"

#include <llvm/Demangle/Demangle.h>

#include <cstddef>

#include "tools/profile/model/demangle_cost.h"

namespace arcprof::profile {
namespace {

// The demangler recurses, so a damaged file must not choose its depth.
constexpr std::size_t kLongestSymbol = 8 << 10;

}  // namespace

std::string demangle(const std::string& symbol) {
  if (!symbol.starts_with("_Z") || symbol.size() > kLongestSymbol) return symbol;
  const std::string mangled = symbol.substr(0, symbol.find('@'));
  if (!is_cheap_to_demangle(mangled)) return symbol;
  return llvm::demangle(mangled) + symbol.substr(mangled.size());
}

}  // namespace arcprof::profile
