// Finds the function that one of the preloaded library's wrappers hides, and must call in its turn:
// libc's, or that of another preloaded library.
#pragma once

#include <dlfcn.h>

#define ARCPROF_EXPORT extern "C" [[gnu::visibility("default")]]

namespace arcprof::preload {

inline void* ask_loader(const char* name) { return dlsym(RTLD_NEXT, name); }

// A wrapper may run before any constructor, so this looks on first use. dlsym is not safe in a
// signal handler, so the constructors are that first use wherever they can be.
template <typename Function, void* (*kLookUp)(const char*) = ask_loader>
class Next {
 public:
  explicit constexpr Next(const char* name) noexcept : name_(name) {}

  Function* find() {
    Function* function = __atomic_load_n(&function_, __ATOMIC_RELAXED);
    if (function != nullptr) return function;
    function = reinterpret_cast<Function*>(kLookUp(name_));
    __atomic_store_n(&function_, function, __ATOMIC_RELAXED);
    return function;
  }

 private:
  const char* name_;
  Function* function_ = nullptr;
};

}  // namespace arcprof::preload
