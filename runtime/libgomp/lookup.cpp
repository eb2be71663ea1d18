#include "runtime/libgomp/lookup.h"

#include <dlfcn.h>
#include <link.h>

#include <algorithm>
#include <cerrno>
#include <initializer_list>
#include <span>

#include "runtime/base/diagnostics.h"
#include "runtime/base/system.h"
#include "runtime/base/text.h"
#include "runtime/modules/dynamic_section.h"

namespace arcprof::runtime {
namespace {

struct VersionedName {
  const char* name;
  const char* version;
};

// NOLINTNEXTLINE(*-macro-usage)
#define ARCPROF_GOMP_NAME(name, version) {#name, version},
constexpr VersionedName kGompNames[] = {ARCPROF_GOMP_ENTRIES(ARCPROF_GOMP_NAME, ARCPROF_GOMP_NAME)};
constexpr VersionedName kUnwrappedName{"GOMP_barrier", "GOMP_1.0"};

// One for each module that has called a wrapper. The list only grows, and needs no lock, since the
// wrappers also run while nothing is recorded.
struct GompBinding {
  const GompBinding* next;
  std::uint64_t module;  // a hash of its place and name
  void* entries[std::size(kGompNames)];
};

const GompBinding* gomp_bindings = nullptr;

const link_map* module_around(void* code) {
  dl_find_object found;  // NOLINT(*-member-init): clearing it would call memset
  return code != nullptr && _dl_find_object(code, &found) == 0 ? found.dlfo_link_map : nullptr;
}

// Not the module's own PLT, the runtime, or another tool that wraps these functions.
bool is_openmp_library(const link_map& module) {
  const std::initializer_list<const char*> names = {"libgomp", "libiomp", "libomp.", "libomp-"};
  return std::ranges::any_of(
      names, [&](const char* name) { return starts_with(file_name_of(module.l_name), name); });
}

// The library to which the loader has bound some other OpenMP call of the module; or null.
const link_map* bound_library(const link_map& module) {
  const auto* symbols = dynamic_table<Elf64_Sym>(module, DT_SYMTAB);
  const auto* names = dynamic_table<char>(module, DT_STRTAB);
  for (const bool is_plt : {true, false}) {
    const std::span relocations(
        dynamic_table<Elf64_Rela>(module, is_plt ? DT_JMPREL : DT_RELA),
        dynamic_value(module, is_plt ? DT_PLTRELSZ : DT_RELASZ) / sizeof(Elf64_Rela));
    for (const Elf64_Rela& relocation : relocations) {
      const char* name = names + symbols[ELF64_R_SYM(relocation.r_info)].st_name;
      if (!starts_with(name, "GOMP_") && !starts_with(name, "omp_")) continue;
      void* target = *reinterpret_cast<void**>(module.l_addr + relocation.r_offset);
      const link_map* library = module_around(target);
      if (library != nullptr && is_openmp_library(*library)) return library;
    }
  }
  return nullptr;
}

// The library that the loader would choose now; or null.
const link_map* visible_library(const link_map* module) {
  void* function = dlvsym(RTLD_DEFAULT, kUnwrappedName.name, kUnwrappedName.version);
  if (function != nullptr || module == nullptr) return module_around(function);
  void* handle = dlopen(module->l_name, RTLD_LAZY | RTLD_NOLOAD);
  if (handle == nullptr) return nullptr;
  function = dlvsym(handle, kUnwrappedName.name, kUnwrappedName.version);
  dlclose(handle);
  return module_around(function);
}

// All entries are looked up at once. A worker must not wait for the loader's lock, which the thread
// that opened the region holds if it is in a constructor.
void bind(const link_map* module, GompBinding& binding) {
  const int error = errno;
  const link_map* visible = visible_library(module);
  const link_map* bound = module != nullptr ? bound_library(*module) : nullptr;
  const link_map* library = bound != nullptr ? bound : visible;
  // It stays open, so that the entries stay valid.
  void* handle = library != nullptr ? dlopen(library->l_name, RTLD_LAZY | RTLD_NOLOAD) : nullptr;
  for (std::size_t index = 0; index < std::size(kGompNames); ++index) {
    const auto [name, version] = kGompNames[index];
    void*& entry = binding.entries[index];
    // Another tool may wrap it too.
    entry = library == visible || handle == nullptr ? dlvsym(RTLD_NEXT, name, version) : nullptr;
    if (entry == nullptr && handle != nullptr) entry = dlvsym(handle, name, version);
    if (module_around(entry) == module_around(&gomp_bindings)) entry = nullptr;
  }
  dlerror();  // NOLINT(concurrency-mt-unsafe): glibc keeps it for each thread
  errno = error;
}

void* entry_in(const GompBinding& binding, GompEntry entry) {
  const auto index = static_cast<std::size_t>(entry);
  if (binding.entries[index] != nullptr) return binding.entries[index];
  print_diagnostic({"the program calls ", kGompNames[index].name,
                    ", which none of its libraries has. Link it with -fopenmp."});
  sys(SYS_exit_group, 127);
  __builtin_unreachable();
}

}  // namespace

void* find_gomp_entry(GompEntry entry, void* code) {
  const link_map* module = module_around(code);
  const std::uint64_t hash = module != nullptr ? mix(address_of(module->l_ld), module->l_name) : 0;
  const GompBinding* first = __atomic_load_n(&gomp_bindings, __ATOMIC_ACQUIRE);
  for (const GompBinding* known = first; known != nullptr; known = known->next) {
    if (known->module == hash) return entry_in(*known, entry);
  }
  GompBinding spare;  // NOLINT(*-member-init): bind() fills it
  auto* kept = static_cast<GompBinding*>(map_private(sizeof spare));
  GompBinding& binding = kept != nullptr ? *kept : spare;
  bind(module, binding);
  binding.module = hash;
  binding.next = first;
  while (kept != nullptr && !__atomic_compare_exchange_n(&gomp_bindings, &kept->next, kept, false,
                                                         __ATOMIC_RELEASE, __ATOMIC_ACQUIRE)) {
  }
  return entry_in(binding, entry);
}

}  // namespace arcprof::runtime
