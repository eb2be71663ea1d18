#include "runtime/preload/unseen_allocators.h"

#include <algorithm>
#include <initializer_list>

#include "arcprof/internal/heap_format.h"
#include "runtime/base/text.h"
#include "runtime/modules/dynamic_section.h"
#include "runtime/preload/symbol_tables.h"

namespace arcprof::preload {
namespace {

// Wrapping these would tell a program that looks for them that it has such an allocator.
bool bypasses_malloc(const link_map& module) {
  const std::initializer_list<const char*> own_names = {
      "mallocx",    "rallocx",    "dallocx", "sdallocx",  "tc_malloc",       "tc_calloc",
      "tc_realloc", "tc_free",    "tc_new",  "mi_new",    "mi_malloc",       "mi_calloc",
      "mi_zalloc",  "mi_realloc", "mi_free", "GC_malloc", "scalable_malloc", "__libc_malloc"};
  const char* names = runtime::dynamic_table<char>(module, DT_STRTAB);
  return std::ranges::any_of(unhashed_symbols(module), [&](const Elf64_Sym& symbol) {
    return symbol.st_shndx == SHN_UNDEF && std::ranges::any_of(own_names, [&](const char* name) {
             return runtime::equal(names + symbol.st_name, name) && next_definer(name) != nullptr;
           });
  });
}

}  // namespace

std::uint32_t find_unseen_allocators() {
  std::uint32_t flags = 0;
  for (const link_map* module = own_module().l_prev; module != nullptr; module = module->l_prev) {
    if (defines(*module, "malloc")) flags |= format::Heap::kHidden;
    if (bypasses_malloc(*module)) flags |= format::Heap::kBypassed;
  }
  // A library that defines malloc is behind the wrappers, whatever it calls in its turn.
  for (const link_map* module = own_module().l_next; module != nullptr; module = module->l_next) {
    if (!defines(*module, "malloc") && bypasses_malloc(*module)) flags |= format::Heap::kBypassed;
  }
  return flags;
}

}  // namespace arcprof::preload
