// Where distributions and debuggers keep a binary's debug information, apart from the binary.
#pragma once

#include <filesystem>
#include <string_view>
#include <vector>

namespace arcprof::profile {

using Paths = std::vector<std::filesystem::path>;

// The places to try for the file with this build id, which may be empty, and with the name that a
// file in `folder` gives it.
Paths debug_file_places(std::string_view build_id, const std::filesystem::path& name,
                        const std::filesystem::path& folder, Paths search_paths);

// The places where a client of debuginfod, such as gdb, would have left its download of this kind:
// "debuginfo" or "executable". Nothing is ever downloaded here.
Paths debuginfod_places(std::string_view build_id, const char* kind);

}  // namespace arcprof::profile
