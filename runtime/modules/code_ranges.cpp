#include "runtime/modules/code_ranges.h"

#include <dlfcn.h>
#include <link.h>
#include <sys/auxv.h>

#include <algorithm>
#include <iterator>

#include "runtime/modules/objects.h"
#include "runtime/modules/startup_modules.h"

namespace arcprof::runtime {
namespace {

struct Module {
  std::uint64_t code_start;
  std::uint64_t code_end;
  std::uint64_t bias;
  std::uint64_t unwind_index;
  Ref object;
};

struct Met {
  std::uint64_t start;
  std::uint64_t end;
  Module module;
};

Module first_modules[256];
std::size_t first_count = 0;
Module vdso;
// Those that this sample has met.
Met met[64];
std::size_t met_count = 0;
dl_find_object found;

int add_first_module(dl_phdr_info* info, std::size_t /*size*/, void* is_at_start) {
  if (!*static_cast<bool*>(is_at_start) && !is_startup_module(info->dlpi_addr)) return 0;
  Module module{~std::uint64_t{0}, 0, info->dlpi_addr, 0, 0};
  for (int index = 0; index < info->dlpi_phnum; ++index) {
    const Elf64_Phdr& segment = info->dlpi_phdr[index];
    const std::uint64_t start = module.bias + segment.p_vaddr;
    if (segment.p_type == PT_GNU_EH_FRAME) module.unwind_index = start;
    if (segment.p_type != PT_LOAD || (segment.p_flags & PF_X) == 0) continue;
    module.code_start = std::min(module.code_start, start);
    module.code_end = std::max(module.code_end, start + segment.p_memsz);
  }
  if (module.code_start == getauxval(AT_SYSINFO_EHDR)) vdso = module;
  first_modules[first_count++] = module;
  return first_count == std::size(first_modules) ? 1 : 0;
}

// Any pointer into a later module passes for code, since dlclose may be unmapping its headers.
Module identify(const GlobalLock& guard, std::uint64_t word) {
  // aarch64's vDSO, to which every signal handler returns, has no unwind index.
  Module* first = std::find_if(first_modules, first_modules + first_count, [](const Module& each) {
    return each.unwind_index == address_of(found.dlfo_eh_frame) &&
           (each.unwind_index != 0 || each.code_start == address_of(found.dlfo_map_start));
  });
  Loaded loaded{};
  if (first == first_modules + first_count) {
    if (!find_loaded(guard, word, Hold::kNone, loaded)) return {};
    return {loaded.mapping.start, loaded.mapping.end, loaded.mapping.bias, 0,
            loaded.mapping.object};
  }
  if (first->object == 0 && find_loaded(guard, word, Hold::kRunning, loaded))
    first->object = loaded.mapping.object;
  return *first;
}

}  // namespace

void list_first_modules(bool is_at_start) {
  first_count = 0;
  dl_iterate_phdr(add_first_module, &is_at_start);
}

void forget_first_objects(const GlobalLock& /*guard*/) {
  for (std::size_t index = 0; index < first_count; ++index) first_modules[index].object = 0;
}

constinit CodeFinder::Answer CodeFinder::recent_[64]{};

CodeFinder::CodeFinder(const GlobalLock& guard) : guard_(guard) {
  met_count = 0;
  for (Answer& answer : recent_) answer.word = 0;
}

CodePointer CodeFinder::search(std::uint64_t word) {
  // With large pages the kernel may put the vDSO into a gap of the loader's range.
  const bool in_vdso = word - vdso.code_start < vdso.code_end - vdso.code_start;
  Met* known = std::find_if(met, met + met_count, [&](const Met& each) {
    return word >= each.start && word < each.end && in_vdso == (each.start == vdso.code_start);
  });
  if (known == met + met_count) {
    if (_dl_find_object(reinterpret_cast<void*>(word), &found) != 0) return {};
    if (met_count == std::size(met)) met_count = 0;
    known = &met[met_count++];
    *known = {address_of(found.dlfo_map_start), address_of(found.dlfo_map_end),
              identify(guard_, word)};
  }
  const Module& module = known->module;
  const std::uint64_t address = word - module.bias;
  // A call that never returns may be the very last instruction.
  if (word < module.code_start || word > module.code_end || address >> 32 != 0) return {};
  return {module.object, static_cast<std::uint32_t>(address)};
}

}  // namespace arcprof::runtime
