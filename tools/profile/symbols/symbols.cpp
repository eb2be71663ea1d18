#include "tools/profile/symbols/symbols.h"

#include <elfutils/libdwfl.h>

#include <algorithm>
#include <array>
#include <map>
#include <tuple>

#include "tools/profile/file/records.h"

namespace arcprof::profile {
namespace {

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

void add_function(const GElf_Sym& symbol, const char* versioned,
                  std::vector<Candidate>& candidates) {
  if (versioned == nullptr || GELF_ST_TYPE(symbol.st_info) != STT_FUNC ||
      symbol.st_shndx == SHN_UNDEF || symbol.st_size == 0) {
    return;
  }
  const std::string_view name = versioned;
  candidates.push_back({symbol.st_value, symbol.st_size, name.substr(0, name.find('@')),
                        GELF_ST_BIND(symbol.st_info) == STB_LOCAL});
}

// libdw finds the symbols even without section headers, and in the compressed .gnu_debugdata of a
// stripped file. It must not look for other files, since it might download them.
constexpr Dwfl_Callbacks kOnlyThisFile{
    .find_elf =
        [](Dwfl_Module*, void** file, const char*, Dwarf_Addr, char**, Elf** elf) {
          *elf = elf_begin(-1, ELF_C_READ, static_cast<Elf*>(*file));  // one more reference
          return -1;
        },
    .find_debuginfo = [](auto...) { return -1; },
    .section_address = nullptr,
    .debuginfo_path = nullptr};

// The names last as long as the session.
void add_functions(Dwfl* session, const char* role, const ElfFile& file,
                   std::vector<Candidate>& candidates) {
  Dwfl_Module* module = file ? dwfl_report_module(session, role, 0, 0) : nullptr;
  if (module == nullptr) return;
  void** own = nullptr;
  dwfl_module_info(module, &own, nullptr, nullptr, nullptr, nullptr, nullptr, nullptr);
  *own = file.get();
  for (int index = 0, count = dwfl_module_getsymtab(module); index < count; ++index) {
    GElf_Sym symbol{};
    GElf_Addr address = 0;
    const char* name =
        dwfl_module_getsym_info(module, index, &symbol, &address, nullptr, nullptr, nullptr);
    add_function(symbol, name, candidates);
  }
}

struct Section {
  GElf_Shdr header{};
  Elf_Data* data = nullptr;

  Section(Elf* elf, std::size_t index) {
    Elf_Scn* section = elf_getscn(elf, index);
    if (gelf_getshdr(section, &header) != nullptr && (header.sh_flags & SHF_ALLOC) != 0)
      data = elf_getdata(section, nullptr);
  }
};

// The symbol that the loader writes into each slot of the GOT.
using Imports = std::map<std::uint64_t, std::string_view>;

void add_imports(Elf* elf, const Section& relocations, Imports& imports) {
  const Section table(elf, relocations.header.sh_link);
  GElf_Rela relocation;
  for (int index = 0; gelf_getrela(relocations.data, index, &relocation) != nullptr; ++index) {
    const auto number = static_cast<int>(GELF_R_SYM(relocation.r_info));
    GElf_Sym symbol;
    if (number == 0 || gelf_getsym(table.data, number, &symbol) == nullptr) continue;
    if (const char* name = elf_strptr(elf, table.header.sh_link, symbol.st_name))
      imports[relocation.r_offset] = name;
  }
}

struct PltEntry {
  std::uint64_t start;
  std::uint64_t size;
  std::uint64_t slot;  // in the GOT
};

// Each has a `jmp *slot(%rip)`.
std::vector<PltEntry> x86_64_plt(const GElf_Shdr& section, std::string_view code) {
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
std::vector<PltEntry> aarch64_plt(const GElf_Shdr& section, std::string_view code) {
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

// Beside a function with variants, a library may keep an older one for old programs.
void add_export(const GElf_Sym& symbol, const char* name, SymbolTable::Exports& exports) {
  const int type = GELF_ST_TYPE(symbol.st_info);
  if (name == nullptr || symbol.st_shndx == SHN_UNDEF) return;
  if (type == STT_GNU_IFUNC) exports[name] = symbol.st_value;
  if (type == STT_FUNC) exports.try_emplace(name, symbol.st_value);
}

// A PLT entry has no symbol, but the slot that it jumps through tells what it leads to. This also
// adds the exported functions, which libdw skips if `strip --keep-symbol` has left other symbols.
void add_dynamic_symbols(Elf* elf, std::vector<Symbol>& symbols, std::vector<Candidate>& candidates,
                         SymbolTable::Exports& exports) {
  GElf_Ehdr header;
  std::size_t names = 0;
  if (gelf_getehdr(elf, &header) == nullptr || elf_getshdrstrndx(elf, &names) != 0) return;
  const auto read_plt = header.e_machine == EM_AARCH64 ? aarch64_plt : x86_64_plt;
  Imports imports;
  std::vector<PltEntry> entries;
  for (Elf_Scn* each = nullptr; (each = elf_nextscn(elf, each)) != nullptr;) {
    const Section section(elf, elf_ndxscn(each));
    const char* name = elf_strptr(elf, names, section.header.sh_name);
    if (section.data == nullptr || section.data->d_buf == nullptr || name == nullptr) continue;
    if (section.header.sh_type == SHT_RELA) add_imports(elf, section, imports);
    GElf_Sym symbol;
    for (int index = 0; gelf_getsym(section.data, index, &symbol) != nullptr; ++index) {
      const char* symbol_name = elf_strptr(elf, section.header.sh_link, symbol.st_name);
      add_function(symbol, symbol_name, candidates);
      if (section.header.sh_type == SHT_DYNSYM) add_export(symbol, symbol_name, exports);
    }
    if (!std::string_view(name).starts_with(".plt")) continue;
    const std::string_view code(static_cast<const char*>(section.data->d_buf),
                                section.data->d_size);
    std::ranges::copy(read_plt(section.header, code), std::back_inserter(entries));
  }
  for (const PltEntry& entry : entries) {
    const std::string_view target = imports.try_emplace(entry.slot, "ifunc").first->second;
    symbols.push_back({entry.start, entry.size, std::string(target) + "@plt"});
  }
}

}  // namespace

SymbolTable::SymbolTable(const ElfFile& binary, const ElfFile& debug_file) {
  const std::unique_ptr<Dwfl, void (*)(Dwfl*)> session(dwfl_begin(&kOnlyThisFile), dwfl_end);
  std::vector<Candidate> candidates;
  add_functions(session.get(), "debug file", debug_file, candidates);
  add_functions(session.get(), "binary", binary, candidates);
  add_dynamic_symbols(binary.get(), symbols_, candidates, exports_);
  std::ranges::sort(candidates, {}, rank);
  const auto aliases = std::ranges::unique(candidates, {}, &Candidate::start);
  candidates.erase(aliases.begin(), aliases.end());
  for (const Candidate& symbol : candidates) {
    symbols_.push_back({symbol.start, symbol.size, std::string(symbol.name)});
  }
  std::ranges::sort(symbols_, {}, &Symbol::start);
}

std::optional<std::uint64_t> SymbolTable::exported(const std::string& name) const {
  const auto found = exports_.find(name);
  return found != exports_.end() ? std::optional(found->second) : std::nullopt;
}

const Symbol* SymbolTable::find(std::uint64_t address) const {
  const auto after = std::ranges::upper_bound(symbols_, address, {}, &Symbol::start);
  if (after == symbols_.begin()) return nullptr;
  const Symbol& symbol = *std::prev(after);
  return address - symbol.start < symbol.size ? &symbol : nullptr;
}

}  // namespace arcprof::profile
