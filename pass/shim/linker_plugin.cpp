// What GNU ld, gold and mold call in pass.so, given `-Wl,--plugin=pass.so`.
//
// They leave link-time optimisation to LLVMgold.so, which unlike lld has no option that names a
// pass plugin. But it hands libLLVM a configuration with a list of them. So this file redirects
// that one call, and adds pass.so to the list on the way. The user keeps the linker that the plain
// build has. Where the call is not found nothing changes, and pass/lto_notice.h tells the user.
#include <dlfcn.h>
#include <link.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstdint>
#include <cstdlib>
#include <filesystem>
#include <map>
#include <string>
#include <string_view>

#include "arcprof/internal/abi.h"
#include "pass/shim/load.h"

namespace arcprof::pass {
namespace {

// llvm::lto::LTO::LTO(Config, ...). The other parameters vary with the version, but all go in
// integer registers.
constexpr std::string_view kConstructorPrefix = "_ZN4llvm3lto3LTOC1ENS0_6ConfigE";
using Constructor = void (*)(void* self, void* config, void*, void*, void*, void*);
Constructor real_constructor = nullptr;

void construct_with_pass(void* self, void* config, void* c, void* d, void* e, void* f) {
  std::string fault;
  if (void* add = find_in_pass("arcprof_add_to_lto", fault)) {
    reinterpret_cast<void (*)(void*, const char*)>(add)(config, shim_path().c_str());
  }
  real_constructor(self, config, c, d, e, f);
}

// NOLINTBEGIN(performance-no-int-to-ptr): the loader keeps its addresses as numbers
void overwrite(std::uintptr_t place, Constructor value) {
  const std::uintptr_t page = place - place % getpagesize();
  if (mprotect(reinterpret_cast<void*>(page), getpagesize(), PROT_READ | PROT_WRITE) == 0) {
    *reinterpret_cast<Constructor*>(place) = value;
  }
}

// Changes the constructor's entry in the library's global offset table.
void redirect_constructor(const link_map& gold) {
  // This also makes its libLLVM visible to the pass.
  void* handle = dlopen(gold.l_name, RTLD_NOW | RTLD_NOLOAD | RTLD_GLOBAL);
  if (handle == nullptr) return;
  std::map<Elf64_Sxword, std::uintptr_t> dynamic;
  for (const Elf64_Dyn* entry = gold.l_ld; entry->d_tag != DT_NULL; ++entry) {
    dynamic[entry->d_tag] = entry->d_un.d_ptr;
  }
  const auto* symbols = reinterpret_cast<const Elf64_Sym*>(dynamic[DT_SYMTAB]);
  const auto* names = reinterpret_cast<const char*>(dynamic[DT_STRTAB]);
  for (const auto& [table, size] : {std::pair(DT_JMPREL, DT_PLTRELSZ), {DT_RELA, DT_RELASZ}}) {
    const auto* relocations = reinterpret_cast<const Elf64_Rela*>(dynamic[table]);
    for (std::size_t index = 0; index < dynamic[size] / sizeof(Elf64_Rela); ++index) {
      const char* name = names + symbols[ELF64_R_SYM(relocations[index].r_info)].st_name;
      if (std::string_view(name).substr(0, kConstructorPrefix.size()) != kConstructorPrefix)
        continue;
      real_constructor = reinterpret_cast<Constructor>(dlsym(handle, name));
      if (real_constructor == nullptr) return;
      overwrite(gold.l_addr + relocations[index].r_offset, construct_with_pass);
    }
  }
}

// NOLINTEND(performance-no-int-to-ptr)

}  // namespace
}  // namespace arcprof::pass

// The compiler puts LLVMgold.so early on the linker's command line, so that is loaded by now. But
// mold loads only the last plugin. There the wrapper names the other, and this one stands in for
// it.
extern "C" __attribute__((visibility("default"))) int onload(void* linkers_interface) {
  const char* replaced = std::getenv(arcprof::abi::kReplacedPluginVariable);
  void* gold = replaced != nullptr ? dlopen(replaced, RTLD_NOW) : nullptr;
  for (const link_map* library = _r_debug.r_map; library != nullptr; library = library->l_next) {
    if (std::filesystem::path(library->l_name).filename() == "LLVMgold.so") {
      arcprof::pass::redirect_constructor(*library);
    }
  }
  void* its_onload = gold != nullptr ? dlsym(gold, "onload") : nullptr;
  return its_onload != nullptr ? reinterpret_cast<decltype(&onload)>(its_onload)(linkers_interface)
                               : 0;
}
