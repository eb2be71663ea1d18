// A forked child's file starts empty, but its stack holds light functions that only the parent has
// entered. No hook will name those again, so they are remembered here by their addresses.
#pragma once

#include "runtime/storage/profile_file.h"

namespace arcprof::runtime {

void remember_light_function(const GlobalLock& guard, std::uint64_t start, Ref function);

// In a forked child, gives the light function around `code`, if there is one, a record.
void import_light_function_at(const GlobalLock& guard, std::uint64_t code);

}  // namespace arcprof::runtime
