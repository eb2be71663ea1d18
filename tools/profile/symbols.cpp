#include "tools/profile/symbols.h"

#include <algorithm>
#include <map>
#include <tuple>

#include "tools/profile/elf_file.h"
#include "tools/profile/records.h"

namespace arcprof::profile {
namespace {

namespace ELF = llvm::ELF;

struct Candidate {
  std::uint64_t start;
  std::uint64_t size;
  std::string_view name;
  bool local;
};

// Of a function's aliases, the one that a programmer would have written.
auto rank(const Candidate& symbol) {
  const std::size_t underscores =
      symbol.name.starts_with("_Z") ? 0 : symbol.name.find_first_not_of('_');
  return std::tuple(symbol.start, underscores, symbol.local, symbol.name.size(), symbol.name);
}

void add_functions(const Elf& elf, std::vector<Candidate>& candidates) {
  for (const auto& section : or_empty(elf.sections())) {
    if (section.sh_type != ELF::SHT_SYMTAB && section.sh_type != ELF::SHT_DYNSYM) continue;
    const llvm::StringRef names = or_empty(elf.getStringTableForSymtab(section));
    for (const auto& symbol : or_empty(elf.symbols(&section))) {
      if (symbol.getType() != ELF::STT_FUNC || symbol.isUndefined() || symbol.st_size == 0)
        continue;
      const std::string_view name = or_empty(symbol.getName(names));
      candidates.push_back({symbol.st_value, symbol.st_size, name.substr(0, name.find('@')),
                            symbol.getBinding() == ELF::STB_LOCAL});
    }
  }
}

// The symbol that the loader writes into each slot of the GOT.
std::map<std::uint64_t, std::string_view> read_imports(const Elf& elf) {
  std::map<std::uint64_t, std::string_view> imports;
  for (const auto& section : or_empty(elf.sections())) {
    if (section.sh_type != ELF::SHT_RELA) continue;
    const Elf::Elf_Shdr* table = or_empty(elf.getSection(section.sh_link));
    if (table == nullptr || table->sh_type != ELF::SHT_DYNSYM) continue;
    const llvm::StringRef names = or_empty(elf.getStringTableForSymtab(*table));
    const auto symbols = or_empty(elf.symbols(table));
    for (const auto& relocation : or_empty(elf.relas(section))) {
      const std::uint32_t index = relocation.getSymbol(false);
      if (index == 0 || index >= symbols.size()) continue;
      imports[relocation.r_offset] = or_empty(symbols[index].getName(names));
    }
  }
  return imports;
}

// A PLT entry has no symbol, but its `jmp *slot(%rip)` tells what it leads to.
void add_plt_entries(const Elf& elf, std::vector<Symbol>& symbols) {
  const auto imports = read_imports(elf);
  for (const auto& section : or_empty(elf.sections())) {
    const std::string_view name = or_empty(elf.getSectionName(section));
    if (!name.starts_with(".plt")) continue;
    const std::string_view code = contents(elf, section);
    const std::size_t size = section.sh_entsize == 8 ? 8 : 16;
    for (std::size_t entry = 0; entry + size <= code.size(); entry += size) {
      const std::size_t jump = code.substr(entry, size).find("\xff\x25");
      std::int32_t distance = 0;
      if (jump == std::string_view::npos || !Cursor(code.substr(entry + jump + 2)).take(distance))
        continue;
      const std::uint64_t start = section.sh_addr + entry;
      const auto target = imports.find(start + jump + 6 + static_cast<std::uint64_t>(distance));
      symbols.push_back(
          {start, size, std::string(target != imports.end() ? target->second : "ifunc") + "@plt"});
    }
  }
}

}  // namespace

SymbolTable::SymbolTable(std::string_view binary, std::string_view debug_file) {
  std::vector<Candidate> candidates;
  if (const auto elf = open_elf(debug_file)) add_functions(*elf, candidates);
  if (const auto elf = open_elf(binary)) {
    add_functions(*elf, candidates);
    add_plt_entries(*elf, symbols_);
  }
  std::ranges::sort(candidates, {}, rank);
  const auto aliases = std::ranges::unique(candidates, {}, &Candidate::start);
  candidates.erase(aliases.begin(), aliases.end());
  for (const Candidate& symbol : candidates) {
    symbols_.push_back({symbol.start, symbol.size, std::string(symbol.name)});
  }
  std::ranges::sort(symbols_, {}, &Symbol::start);
}

const Symbol* SymbolTable::find(std::uint64_t address) const {
  const auto after = std::ranges::upper_bound(symbols_, address, {}, &Symbol::start);
  if (after == symbols_.begin()) return nullptr;
  const Symbol& symbol = *std::prev(after);
  return address - symbol.start < symbol.size ? &symbol : nullptr;
}

}  // namespace arcprof::profile
