// From the paths on the command line to results.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "tools/formats/results.h"

namespace arcprof::cli {

struct Input {
  std::vector<std::string> profiles;  // files or folders; none for the newest run
  std::vector<std::string> search_paths;
};

enum class Detail : std::uint8_t { kFunctions, kLines, kTimeline };

// Refuses to go on if one of `outputs` is among the profiles.
formats::Results read_input(const Input& input, Detail detail,
                            const std::vector<std::filesystem::path>& outputs);

void print_warning(const std::string& warning);
void print_warnings(const formats::Results& results);

}  // namespace arcprof::cli
