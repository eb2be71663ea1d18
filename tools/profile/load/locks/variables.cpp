#include "tools/profile/load/locks/variables.h"

#include <gelf.h>

#include <algorithm>
#include <string_view>
#include <tuple>

namespace arcprof::profile {
namespace {

void add_variables(Elf* elf, std::vector<Symbol>& symbols) {
  for (Elf_Scn* section = nullptr; (section = elf_nextscn(elf, section)) != nullptr;) {
    GElf_Shdr header;
    if (gelf_getshdr(section, &header) == nullptr ||
        (header.sh_type != SHT_SYMTAB && header.sh_type != SHT_DYNSYM)) {
      continue;
    }
    Elf_Data* data = elf_getdata(section, nullptr);
    GElf_Sym symbol;
    for (int index = 0; gelf_getsym(data, index, &symbol) != nullptr; ++index) {
      if (GELF_ST_TYPE(symbol.st_info) != STT_OBJECT || symbol.st_shndx == SHN_UNDEF) continue;
      const char* versioned = elf_strptr(elf, header.sh_link, symbol.st_name);
      if (versioned == nullptr || symbol.st_size == 0) continue;
      const std::string_view name = versioned;
      symbols.push_back(
          {symbol.st_value, symbol.st_size, std::string(name.substr(0, name.find('@')))});
    }
  }
}

}  // namespace

Variables::Variables(Binary& binary) {
  add_variables(binary.file().get(), symbols_);
  if (&binary.dwarf_file() != &binary.file()) add_variables(binary.dwarf_file().get(), symbols_);
  std::ranges::sort(symbols_, {},
                    [](const Symbol& symbol) { return std::tie(symbol.start, symbol.name); });
}

const Symbol* Variables::find(std::uint64_t address) const {
  const auto after = std::ranges::upper_bound(symbols_, address, {}, &Symbol::start);
  if (after == symbols_.begin()) return nullptr;
  const Symbol& symbol = *std::prev(after);
  return address - symbol.start < symbol.size ? &symbol : nullptr;
}

}  // namespace arcprof::profile
