// The instrumented functions of a binary, whether they ran or not.
#pragma once

#include <filesystem>
#include <set>
#include <string_view>
#include <vector>

#include "tools/profile/model/profile.h"

namespace arcprof::profile {

// Each has its symbol, file and line. `inlined` says that it may also have copies inside others.
// Empty if the plugin has left no list there, or the binary has lost its section headers.
std::vector<Function> read_descriptors(const std::filesystem::path& binary);

// The same for the hooks of -pg and -finstrument-functions, which leave no list. These are the
// symbols whose code calls the same hook as those that have run. Their files and lines are unknown.
std::vector<Function> find_hooked_functions(const std::filesystem::path& binary,
                                            const std::set<std::string_view>& have_run);

}  // namespace arcprof::profile
