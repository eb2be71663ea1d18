// The runtime's settings, which it reads from the environment once, at its start.
// arcprof/internal/variables.h has the variables with their valid values and defaults.
#pragma once

#include <cstdint>

#include "arcprof/internal/format.h"

namespace arcprof::runtime {

struct Settings {
  format::Mode mode = format::Mode::kAuto;
  bool force_monotonic_clock = false;
  bool sample_hz_given = false;
  std::uint32_t sample_hz = 0;
  std::uint64_t max_memory = 0;
  std::uint64_t timeline_size = 0;  // for each thread
  bool start_paused = false;
  std::uint64_t run = 0;
  std::uint64_t job = 0;
  std::uint32_t rank_plus_one = 0;
  std::uint32_t ranks = 0;
  const char* folder = nullptr;  // null for the default; valid only during start-up
};

extern Settings settings;

// Returns whether to record. Warns of a bad value, and goes on with the default unless the
// value might have meant `off`.
bool read_settings();

}  // namespace arcprof::runtime
