// Short names for the state of files, which let a compiler cache see that they have changed.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace arcprof::wrapper {

std::string digest_of_text(const std::string& text);

// A flag that clang and the pass ignore. It changes with the contents of the plugin's files in that
// folder, and of the lists.
std::string stamp_flag(const std::filesystem::path& plugins,
                       const std::vector<std::filesystem::path>& lists = {});

}  // namespace arcprof::wrapper
