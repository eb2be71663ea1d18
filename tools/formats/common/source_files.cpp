#include "tools/formats/common/source_files.h"

#include <fmt/core.h>

#include <chrono>
#include <fstream>

namespace arcprof::formats {
namespace {

namespace fs = std::filesystem;

// The path comes from a profile, and might name a pipe or a device that never ends.
bool is_plain_file(const fs::path& path) {
  std::error_code error;
  return fs::is_regular_file(path, error) && fs::file_size(path, error) > 0;
}

bool changed_after(const fs::path& path, std::int64_t unix_ns) {
  std::error_code error;
  const auto changed = std::chrono::file_clock::to_sys(fs::last_write_time(path, error));
  return !error && changed.time_since_epoch() > std::chrono::nanoseconds(unix_ns);
}

}  // namespace

const std::vector<std::string>& SourceFiles::lines(const std::string& file) {
  const auto [entry, is_new] = files_.try_emplace(file);
  if (is_new && !file.empty()) entry->second = read(file);
  return entry->second;
}

std::optional<fs::path> SourceFiles::find(const fs::path& file) const {
  if (is_plain_file(file)) return file;
  // A moved tree keeps the end of each path, so try ever shorter ends.
  const std::string path = "/" + file.relative_path().string();
  for (std::size_t slash = 0; slash != std::string::npos; slash = path.find('/', slash + 1)) {
    for (const std::string& folder : search_paths_) {
      fs::path candidate = folder + path.substr(slash);
      if (is_plain_file(candidate)) return candidate;
    }
  }
  return std::nullopt;
}

std::vector<std::string> SourceFiles::read(const std::string& file) const {
  const std::optional<fs::path> path = find(file);
  std::ifstream stream;
  if (path) stream.open(*path);
  if (!path || !stream) {
    warn_(fmt::format("cannot read the source file {}; name its folder with --search-path", file));
    return {};
  }
  if (changed_after(*path, run_start_unix_ns_)) {
    warn_(fmt::format("{} is newer than the run, so its lines may have moved", path->string()));
  }
  std::vector<std::string> text;
  for (std::string line; std::getline(stream, line);) text.push_back(line);
  return text;
}

}  // namespace arcprof::formats
