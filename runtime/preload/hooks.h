// Chooses the runtime that the preloaded library serves. That is libarcprof.so, which is preloaded
// beside it, unless the executable was linked with a runtime of its own.
#pragma once

#include "runtime/process/preload_hooks.h"

namespace arcprof::preload {

extern const runtime::PreloadHooks* hooks;
// These three are null if that runtime is too old to have them.
extern const runtime::HeapHooks* heap_hooks;
extern const runtime::LockHooks* lock_hooks;
extern const runtime::MemoryHooks* memory_hooks;

// Takes the executable's own runtime, if it has one, so that only one records. Returns false if
// that is from another release; then neither may be started from here.
bool choose_runtime();

}  // namespace arcprof::preload
