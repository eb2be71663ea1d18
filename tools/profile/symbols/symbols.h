// Names for addresses, from ELF symbol tables.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "tools/profile/symbols/elf_file.h"

namespace arcprof::profile {

struct Symbol {
  std::uint64_t start = 0;
  std::uint64_t size = 0;
  std::string name;
};

class SymbolTable {
 public:
  // Either may be missing.
  SymbolTable(const ElfFile& binary, const ElfFile& debug_file);

  // Null if no function covers the address. The nearest one would be a wrong name.
  [[nodiscard]] const Symbol* find(std::uint64_t address) const;
  // The start of a function that other modules can call, or of the code that chooses its variant.
  [[nodiscard]] std::optional<std::uint64_t> exported(const std::string& name) const;

  using Exports = std::unordered_map<std::string, std::uint64_t>;

 private:
  std::vector<Symbol> symbols_;
  Exports exports_;
};

}  // namespace arcprof::profile
