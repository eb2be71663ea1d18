// Starts, stops and resets the recording, and writes snapshots, when the program asks through the C
// API. arcprof/internal/baseline.h explains the method. The functions return 0 or -errno.
#pragma once

#include "arcprof/internal/baseline.h"
#include "runtime/storage/profile_file.h"

namespace arcprof::runtime {

inline bool is_paused() { return (read_once(header->baseline) & format::kPaused) != 0; }

// The tick of the stop that began this pause.
std::uint64_t paused_since();

// All 0 if the recording was never steered.
const format::WindowTimes& window_times();

int change_window(format::Change change);
int write_snapshot(const char* path);

}  // namespace arcprof::runtime
