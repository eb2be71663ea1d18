#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace arcprof::profile {

// The files that the user named, with each folder replaced by the profiles in it and none listed
// twice. Throws Error for a missing path or a folder without profiles.
std::vector<std::filesystem::path> expand(const std::vector<std::filesystem::path>& paths);

struct Run {
  std::vector<std::filesystem::path> files;
  std::string description;  // for telling the user which run was taken
};

// The run in `folder` that was started last: a process with its descendants, or a cluster's job.
// A merged file is taken only if there is no other. Throws Error if there is none.
Run newest_run(const std::filesystem::path& folder);

// The files of each run in a folder. A merged file is one run, and so is a file that is named by
// itself. Files that cannot be read are among the first run's.
std::vector<std::vector<std::filesystem::path>> runs_in(const std::filesystem::path& named);

}  // namespace arcprof::profile
