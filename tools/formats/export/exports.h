// The formats of `arcprof export`, for the tool and for programs that export by themselves.
#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "tools/formats/common/results.h"

namespace arcprof::formats {

struct Export {
  std::string_view name;
  bool needs_lines;
  bool needs_timeline;
  // A format of several files goes to a folder, under these names.
  std::vector<std::string> file_names;
  std::vector<std::string (*)(const Results&, const ExportOptions&)> writers;  // for each file
  bool binary = false;

  // The content of each file.
  [[nodiscard]] std::vector<std::string> write(const Results& results,
                                               const ExportOptions& options) const;
  [[nodiscard]] std::vector<std::filesystem::path> paths(const std::filesystem::path& output) const;
};

std::span<const Export> exports();

// Null if there is none of that name.
const Export* find_export(std::string_view name);

// Both throw Error, and then leave any older files whole.
void save_export(const Export& format, const std::vector<std::string>& contents,
                 const std::filesystem::path& output);
void write_export(const Export& format, const Results& results, const ExportOptions& options,
                  const std::filesystem::path& output);

}  // namespace arcprof::formats
