// From the paths on the command line to results.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "tools/formats/common/results.h"
#include "tools/profile/load/load.h"

namespace arcprof::cli {

struct Input {
  std::vector<std::string> profiles;  // files or folders; none for the newest run
  std::vector<std::string> search_paths;
  analysis::Filter filter{};
  std::string metric{};                  // empty for the usual one
  bool inlined = false;                  // inlined functions get frames of their own
  profile::MachineCode* code = nullptr;  // see LoadOptions
};

enum class Detail : std::uint8_t { kFunctions, kLines, kTimeline };

// Says which run it takes, if none was named.
std::vector<std::filesystem::path> choose_files(const Input& input);

// Throws Error if `output` is one of the files.
void refuse_overwriting(const std::vector<std::filesystem::path>& files,
                        const std::filesystem::path& output);

// Refuses to go on if one of `outputs` is among the profiles.
formats::Results read_input(const Input& input, Detail detail,
                            const std::vector<std::filesystem::path>& outputs);

void print_warning(const std::string& warning);
// Also what the filters have done, which not every output has a place for.
void print_warnings(const formats::Results& results);

}  // namespace arcprof::cli
