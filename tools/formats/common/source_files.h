#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace arcprof::formats {

// Reads each source file once, and warns of those that are missing or newer than the run.
class SourceFiles {
 public:
  SourceFiles(std::vector<std::string> search_paths, std::int64_t run_start_unix_ns,
              std::function<void(const std::string&)> warn)
      : search_paths_(std::move(search_paths)),
        run_start_unix_ns_(run_start_unix_ns),
        warn_(std::move(warn)) {}

  // Empty if the file cannot be read.
  const std::vector<std::string>& lines(const std::string& file);

 private:
  [[nodiscard]] std::optional<std::filesystem::path> find(const std::filesystem::path& file) const;
  [[nodiscard]] std::vector<std::string> read(const std::string& file) const;

  std::vector<std::string> search_paths_;
  std::int64_t run_start_unix_ns_;
  std::function<void(const std::string&)> warn_;
  std::map<std::string, std::vector<std::string>> files_;
};

}  // namespace arcprof::formats
