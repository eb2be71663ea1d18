// The modules that the loader brought in with the executable. None of them is ever unloaded, so
// their part of the loader's list can be read without its lock.
#pragma once

#include <cstdint>

#include "runtime/base/global_lock.h"

namespace arcprof::runtime {

// May say no for a library that only another library's dependency needs.
bool is_startup_module(std::uint64_t bias);

// Gives each an Object record now, since its file cannot be found after a chroot.
void record_startup_objects(const GlobalLock& guard);

struct LibraryFunction {
  std::uint64_t start = 0;  // 0 if none of these modules defines it
  std::uint64_t size = 0;   // 0 if `start` only chooses the code for this processor
};

LibraryFunction find_library_function(const char* name);

// Once an executable that is not PIE takes the address of a library's function, every module knows
// that function by the executable's PLT entry. Returns the function; any other address as it is.
std::uint64_t behind_plt_entry(std::uint64_t address);

}  // namespace arcprof::runtime
