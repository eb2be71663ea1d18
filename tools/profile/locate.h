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

// The process in `folder` that was started last, with its descendants. Throws Error if there is
// none.
Run newest_run(const std::filesystem::path& folder);

}  // namespace arcprof::profile
