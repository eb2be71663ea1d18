// Tells from the files' headers which processes belong to one run.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace arcprof::profile {

struct ProcessIdentity {
  std::string scope;  // the host; or the file, if the pid might be any run's
  std::uint32_t pid = 0;
  std::uint32_t start_time = 0;
  auto operator<=>(const ProcessIdentity&) const = default;
};

struct Image {
  std::filesystem::path file;
  std::int64_t start_unix_ns = 0;
  std::vector<ProcessIdentity> lineage;  // itself first
  std::uint32_t pid_namespace = 0;
  bool has_exited = false;
  std::string program;
  std::string host;
  std::optional<std::uint32_t> rank;
  std::uint32_t ranks = 0;
  std::uint64_t job = 0;
  std::uint64_t run = 0;
};

// Throws Error unless the file starts with a recorded profile's header.
Image read_image(const std::filesystem::path& file);

using Group = std::vector<const Image*>;  // in the order of starting

// The newest first.
std::vector<Group> group_into_runs(const std::vector<Image>& images);

}  // namespace arcprof::profile
