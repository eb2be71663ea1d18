// Names and places for hooked functions, which the profile knows only by their addresses.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string_view>
#include <utility>

#include "tools/profile/symbols/line_table.h"

namespace arcprof::profile {

class FunctionSymbolizer {
 public:
  // Fills in the symbol, file and line of a function that has its object. Warns, once for each
  // binary, if there is no symbol.
  void describe(Binary& binary, std::uint64_t start, Function& function, Profile& profile);

 private:
  const SourceFrame& place_of(Binary& binary, std::uint64_t start);

  std::optional<LineTable> lines_;
  std::map<std::pair<const Binary*, std::uint64_t>, SourceFrame> places_;
  std::set<const Binary*> nameless_;
};

// Whether the address lies in a PLT entry for mcount or its like.
bool leads_to_hook(Binary& binary, std::uint64_t address);

// `f` for `f.cold`, `f.part.0` and every other piece or copy that a compiler makes of it.
inline std::string_view original_of(std::string_view symbol) {
  return symbol.substr(0, symbol.find('.', 1));
}

}  // namespace arcprof::profile
