#pragma once

#include <filesystem>
#include <string_view>

namespace arcprof::cli {

// A part of arcprof, by its path under the prefix. Throws Error if it is missing.
std::filesystem::path installed_file(std::string_view what, const std::filesystem::path& path);

}  // namespace arcprof::cli
