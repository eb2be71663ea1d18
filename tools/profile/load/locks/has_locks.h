#pragma once

#include <filesystem>

namespace arcprof::profile {

// Whether the file is a profile of `arcprof record --locks`, from a glance at its start. Locks are
// named by source lines, which must be asked for before any file is loaded.
bool has_lock_profile(const std::filesystem::path& file);

}  // namespace arcprof::profile
