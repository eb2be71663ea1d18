#include "runtime/modules/startup_modules.h"

#include <link.h>

#include "runtime/base/text.h"
#include "runtime/modules/dynamic_section.h"
#include "runtime/modules/objects.h"

namespace arcprof::runtime {
namespace {

// The loader is among them, and dlopen only appends.
template <typename Matches>
bool any_startup_module(Matches matches) {
  for (const link_map* module = _r_debug.r_map; module != nullptr; module = module->l_next) {
    if (matches(*module)) return true;
    if (module->l_addr == _r_debug.r_ldbase) break;
  }
  return false;
}

// Null unless `address` stands for a function that the executable imports.
const char* name_of_plt_entry(const link_map& executable, std::uint64_t address) {
  const auto* relocations = dynamic_table<Elf64_Rela>(executable, DT_JMPREL);
  const auto* symbols = dynamic_table<Elf64_Sym>(executable, DT_SYMTAB);
  const std::uint64_t count = dynamic_value(executable, DT_PLTRELSZ) / sizeof(Elf64_Rela);
  for (std::uint64_t index = 0; symbols != nullptr && index < count; ++index) {
    const Elf64_Sym& symbol = symbols[ELF64_R_SYM(relocations[index].r_info)];
    if (symbol.st_shndx == SHN_UNDEF && symbol.st_value + executable.l_addr == address)
      return dynamic_table<char>(executable, DT_STRTAB) + symbol.st_name;
  }
  return nullptr;
}

// Null if the module does not define it. Versions that are kept for old programs do not count.
const Elf64_Sym* find_function(const link_map& module, const char* name) {
  struct HashTable {
    std::uint32_t buckets;
    std::uint32_t first_symbol;
    std::uint32_t filter_words;
    std::uint32_t filter_shift;
  };
  const auto* table = dynamic_table<HashTable>(module, DT_GNU_HASH);
  if (table == nullptr || table->buckets == 0) return nullptr;
  const auto* buckets =
      reinterpret_cast<const std::uint32_t*>(table + 1) + std::size_t{2} * table->filter_words;
  const std::uint32_t* chains = buckets + table->buckets;
  const auto* symbols = dynamic_table<Elf64_Sym>(module, DT_SYMTAB);
  const auto* names = dynamic_table<char>(module, DT_STRTAB);
  const auto* versions = dynamic_table<std::int16_t>(module, DT_VERSYM);
  std::uint32_t hash = 5381;
  for (const char* next = name; *next != '\0'; ++next)
    hash = hash * 33 + static_cast<unsigned char>(*next);
  for (std::uint32_t index = buckets[hash % table->buckets]; index != 0; ++index) {
    const Elf64_Sym& symbol = symbols[index];
    if (symbol.st_shndx != SHN_UNDEF && (versions == nullptr || versions[index] >= 0) &&
        equal(names + symbol.st_name, name)) {
      return &symbol;
    }
    if ((chains[index - table->first_symbol] & 1) != 0) break;
  }
  return nullptr;
}

}  // namespace

bool is_startup_module(std::uint64_t bias) {
  const bool is_static = _r_debug.r_ldbase == 0;
  return is_static ||
         any_startup_module([&](const link_map& module) { return module.l_addr == bias; });
}

void record_startup_objects(const GlobalLock& guard) {
  any_startup_module([&](const link_map& module) {
    Loaded loaded{};
    if (module.l_ld != nullptr) find_loaded(guard, address_of(module.l_ld), Hold::kRunning, loaded);
    return false;
  });
}

LibraryFunction find_library_function(const char* name) {
  LibraryFunction function;
  any_startup_module([&](const link_map& module) {
    // The loader lists the vDSO, but binds no call to it.
    const Elf64_Sym* symbol =
        starts_with(module.l_name, "linux-vdso") ? nullptr : find_function(module, name);
    if (symbol == nullptr) return false;
    function.start = module.l_addr + symbol->st_value;
    if (ELF64_ST_TYPE(symbol->st_info) == STT_FUNC) function.size = symbol->st_size;
    return true;
  });
  return function;
}

std::uint64_t behind_plt_entry(std::uint64_t address) {
  const link_map* executable = _r_debug.r_map;
  if (executable == nullptr || executable->l_addr != 0) return address;
  const char* name = name_of_plt_entry(*executable, address);
  const LibraryFunction function =
      name != nullptr ? find_library_function(name) : LibraryFunction();
  return function.size != 0 ? function.start : address;
}

}  // namespace arcprof::runtime
