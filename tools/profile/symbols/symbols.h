// Names for addresses, from ELF symbol tables.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace arcprof::profile {

struct Symbol {
  std::uint64_t start = 0;
  std::uint64_t size = 0;
  std::string name;
};

class SymbolTable {
 public:
  SymbolTable() = default;
  // Each is the bytes of an ELF file, or empty.
  SymbolTable(std::string_view binary, std::string_view debug_file);

  // Null if no function covers the address. The nearest one would be a wrong name.
  [[nodiscard]] const Symbol* find(std::uint64_t address) const;

 private:
  std::vector<Symbol> symbols_;
};

}  // namespace arcprof::profile
