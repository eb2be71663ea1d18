#include "runtime/preload/symbol_tables.h"

#include <dlfcn.h>

#include "runtime/base/system.h"
#include "runtime/base/text.h"
#include "runtime/modules/dynamic_section.h"

namespace arcprof::preload {
namespace {

using runtime::dynamic_table;
using Symbols = std::span<const Elf64_Sym>;

constexpr Elf64_Versym kOldVersion = 0x8000;

// The layout of DT_GNU_HASH.
struct GnuHash {
  std::uint32_t buckets;
  std::uint32_t first_hashed;  // the symbols before it are undefined
  std::uint32_t filter_words;
  std::uint32_t filter_shift;
};

// Those among which a definition of the name must be.
Symbols candidates(const link_map& module, const char* name) {
  const auto* table = dynamic_table<GnuHash>(module, DT_GNU_HASH);
  if (table == nullptr) return unhashed_symbols(module);
  if (table->buckets == 0) return {};
  std::uint32_t hash = 5381;
  for (; *name != '\0'; ++name) hash = hash * 33 + static_cast<unsigned char>(*name);
  const auto* buckets =
      reinterpret_cast<const std::uint32_t*>(table + 1) + std::size_t{2} * table->filter_words;
  const std::uint32_t first = buckets[hash % table->buckets];
  if (first == 0) return {};
  const std::uint32_t* chain = buckets + table->buckets + (first - table->first_hashed);
  std::size_t count = 1;
  while ((chain[count - 1] & 1) == 0) ++count;
  return {dynamic_table<Elf64_Sym>(module, DT_SYMTAB) + first, count};
}

const Elf64_Sym* definition_in(const link_map& module, const char* name) {
  const char* names = dynamic_table<char>(module, DT_STRTAB);
  const auto* first = dynamic_table<Elf64_Sym>(module, DT_SYMTAB);
  const auto* versions = dynamic_table<Elf64_Versym>(module, DT_VERSYM);
  for (const Elf64_Sym& symbol : candidates(module, name)) {
    const bool is_old = versions != nullptr && (versions[&symbol - first] & kOldVersion) != 0;
    if (symbol.st_shndx != SHN_UNDEF && !is_old && runtime::equal(names + symbol.st_name, name))
      return &symbol;
  }
  return nullptr;
}

}  // namespace

const link_map& own_module() {
  static dl_find_object found;
  if (found.dlfo_link_map == nullptr) _dl_find_object(&found, &found);
  return *found.dlfo_link_map;
}

Symbols unhashed_symbols(const link_map& module) {
  const auto* symbols = dynamic_table<Elf64_Sym>(module, DT_SYMTAB);
  if (const auto* table = dynamic_table<GnuHash>(module, DT_GNU_HASH))
    return {symbols, table->first_hashed};
  const auto* table = dynamic_table<std::uint32_t>(module, DT_HASH);
  return {symbols, table != nullptr ? table[1] : 0};
}

bool defines(const link_map& module, const char* name) {
  return definition_in(module, name) != nullptr;
}

const link_map* next_definer(const char* name) {
  const link_map* module = own_module().l_next;
  while (module != nullptr && !defines(*module, name)) module = module->l_next;
  return module;
}

void* next_definition(const char* name) {
  const link_map* module = next_definer(name);
  if (module == nullptr) return nullptr;
  const Elf64_Sym& symbol = *definition_in(*module, name);
  // Only the loader knows how to call a resolver.
  if (ELF64_ST_TYPE(symbol.st_info) == STT_GNU_IFUNC) return dlsym(RTLD_NEXT, name);
  return reinterpret_cast<void*>(module->l_addr + symbol.st_value);
}

bool comes_from(const char* name, const char* library) {
  const link_map* module = next_definer(name);
  return module != nullptr && runtime::starts_with(runtime::file_name_of(module->l_name), library);
}

// The loader takes a symbol without a value for no definition. The table shares no page with code.
void withdraw(const char* name) {
  const Elf64_Sym* symbol = definition_in(own_module(), name);
  if (symbol == nullptr) return;
  const std::uint64_t value = runtime::address_of(&symbol->st_value);
  const std::uint64_t page = value - value % runtime::cpu::page_size();
  if (runtime::sys(SYS_mprotect, page, 1, PROT_READ | PROT_WRITE) != 0) return;
  *reinterpret_cast<volatile std::uint64_t*>(value) = 0;
  runtime::sys(SYS_mprotect, page, 1, PROT_READ);
}

}  // namespace arcprof::preload
