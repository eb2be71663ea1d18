#include "tools/profile/symbols/symbols.h"

#include <algorithm>
#include <array>
#include <map>
#include <tuple>

#include "tools/profile/file/records.h"
#include "tools/profile/symbols/elf_file.h"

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

struct PltEntry {
  std::uint64_t start;
  std::uint64_t size;
  std::uint64_t slot;  // in the GOT
};

// Each has a `jmp *slot(%rip)`.
std::vector<PltEntry> x86_64_plt(const Elf::Elf_Shdr& section, std::string_view code) {
  std::vector<PltEntry> entries;
  const std::size_t size = section.sh_entsize == 8 ? 8 : 16;
  for (std::size_t entry = 0; entry + size <= code.size(); entry += size) {
    const std::size_t jump = code.substr(entry, size).find("\xff\x25");
    std::int32_t distance = 0;
    if (jump == std::string_view::npos || !Cursor(code.substr(entry + jump + 2)).take(distance))
      continue;
    const std::uint64_t start = section.sh_addr + entry;
    entries.push_back({start, size, start + jump + 6 + static_cast<std::uint64_t>(distance)});
  }
  return entries;
}

// Each has `adrp x16, slot; ldr x17, [x16, :lo12:slot]`, an add and a branch.
std::vector<PltEntry> aarch64_plt(const Elf::Elf_Shdr& section, std::string_view code) {
  constexpr std::size_t kLazyBinder = 32;
  std::vector<PltEntry> entries;
  std::array<std::uint32_t, 3> words{};
  for (std::size_t at = kLazyBinder - 4; at < code.size() && Cursor(code.substr(at)).take(words);
       at += 4) {
    const auto [before, page, load] = words;
    if ((page & 0x9f00001f) != 0x90000010 || (load & 0xffc003ff) != 0xf9400211) continue;
    const std::uint64_t address = section.sh_addr + at + 4;
    const std::uint64_t pages = (page >> 5 & 0x7ffff) << 2 | (page >> 29 & 3);
    const std::uint64_t slot = (address >> 12 << 12) + (((pages ^ 1 << 20) - (1 << 20)) << 12) +
                               (load >> 10 & 0xfff) * 8ULL;
    const std::uint64_t landing_pad = before == 0xd503245f ? 4 : 0;  // bti c
    entries.push_back({address - landing_pad, landing_pad + 16, slot});
  }
  return entries;
}

// A PLT entry has no symbol, but the slot that it jumps through tells what it leads to.
void add_plt_entries(const Elf& elf, std::vector<Symbol>& symbols) {
  const auto imports = read_imports(elf);
  const auto read_plt = elf.getHeader().e_machine == ELF::EM_AARCH64 ? aarch64_plt : x86_64_plt;
  for (const auto& section : or_empty(elf.sections())) {
    const std::string_view name = or_empty(elf.getSectionName(section));
    if (!name.starts_with(".plt")) continue;
    for (const PltEntry& entry : read_plt(section, contents(elf, section))) {
      const auto target = imports.find(entry.slot);
      symbols.push_back({entry.start, entry.size,
                         std::string(target != imports.end() ? target->second : "ifunc") + "@plt"});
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
