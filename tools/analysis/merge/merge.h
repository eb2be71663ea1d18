#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "tools/profile/file/merged_records.h"
#include "tools/profile/load/load.h"

namespace arcprof::analysis {

// Writes one merged file for recorded and merged ones, using every core. Returns warnings about the
// files, which the result holds too. Throws Error if none of them can be read. `options.on_file`
// and `sink` are called from any thread, one at a time.
std::vector<std::string> merge(const std::vector<std::filesystem::path>& files,
                               const profile::LoadOptions& options, const profile::Sink& sink);

}  // namespace arcprof::analysis
