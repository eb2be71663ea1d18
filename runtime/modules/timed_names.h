// The functions that the user wants timed on every call: those of ARCPROF_TIME, and those that
// `arcprof control time` adds later. Their names are in the profile, where the tool can reach them.
#pragma once

#include "arcprof/internal/latency_format.h"
#include "runtime/storage/profile_file.h"

namespace arcprof::runtime {

// For a new profile. A forked child takes over its parent's names.
void store_timed_names(const GlobalLock& guard);

bool is_named_for_timing(const GlobalLock& guard, const char* symbol);

inline bool is_always_timed(const format::Node& node) {
  return (at<format::Function>(node.function).record.flags & format::Function::kAlwaysTimed) != 0;
}

// Whether the tool has added names since the last call of mark_timed_functions().
bool has_new_timed_names();
void mark_timed_functions(const GlobalLock& guard);

}  // namespace arcprof::runtime
