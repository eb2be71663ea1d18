#include "runtime/preload/hooks.h"

#include "runtime/modules/objects.h"

// Under this name no sanitizer wraps it.
extern "C" unsigned long __getauxval(unsigned long type);

namespace arcprof::preload {

constinit const runtime::PreloadHooks* hooks = &runtime::preload_hooks;
constinit const runtime::HeapHooks* heap_hooks = &runtime::preload_hooks.heap;
constinit const runtime::LockHooks* lock_hooks = &runtime::preload_hooks.locks;
constinit const runtime::MemoryHooks* memory_hooks = &runtime::preload_hooks.memory;

bool choose_runtime() {
  const auto* segments = reinterpret_cast<const Elf64_Phdr*>(__getauxval(AT_PHDR));
  const auto count = static_cast<int>(__getauxval(AT_PHNUM));
  std::uint64_t bias = 0;
  for (int index = 0; index < count; ++index) {
    if (segments[index].p_type == PT_PHDR)
      bias = runtime::address_of(segments) - segments[index].p_vaddr;
  }
  bool understood = true;
  runtime::for_each_note(
      bias, segments, count, ARCPROF_HOOKS_NOTE_NAME,
      [&](std::uint32_t type, const char* content, std::uint32_t /*size*/) {
        understood = type <= ARCPROF_HOOKS_NOTE_TYPE;
        if (!understood) return;
        const std::int32_t distance = *reinterpret_cast<const std::int32_t*>(content);
        hooks = reinterpret_cast<const runtime::PreloadHooks*>(content + distance);
        heap_hooks = type >= 2 ? &hooks->heap : nullptr;
        lock_hooks = type >= 3 ? &hooks->locks : nullptr;
        memory_hooks = type >= 4 ? &hooks->memory : nullptr;
      });
  return understood;
}

}  // namespace arcprof::preload
