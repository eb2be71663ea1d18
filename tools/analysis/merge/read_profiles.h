// From files of either kind, recorded or merged, to times.
#pragma once

#include <filesystem>
#include <vector>

#include "tools/analysis/tree/call_tree.h"
#include "tools/profile/load/load.h"

namespace arcprof::analysis {

// A merged file adds processes, threads and nodes, but no contexts, edges, samples or timeline.
struct Reading {
  profile::Profile profile;
  CallTree tree;
};

// Throws Error if none of the files can be read.
Reading read_profiles(const std::vector<std::filesystem::path>& files,
                      const profile::LoadOptions& options);

}  // namespace arcprof::analysis
