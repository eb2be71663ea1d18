// What this machine's kernel knows of a process that is writing a profile.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>

#include "arcprof/internal/format.h"

namespace arcprof::profile {

bool is_being_written(const format::Header& header, const std::filesystem::path& file);

// The profile of the running process that a pid, a file or a folder names. Throws Error, which says
// what is there instead.
std::filesystem::path find_live_profile(const std::string& target);

// The process's two clocks, now.
format::ClockPair read_clocks(const format::Header& header);

// The runtime reads a thread's name only now and then.
void refresh_name(const format::Header& header, format::Thread& thread);

// For format::end_copy().
std::uint64_t unclaimed_wait_ns(const format::Header& header, const format::Thread& thread,
                                const format::ClockPair& now);

}  // namespace arcprof::profile
