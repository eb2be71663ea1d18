#include "tools/profile/load/warn_once.h"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

namespace arcprof::profile {

void warn_once(Profile& profile, const std::string& text) {
  if (std::ranges::count(profile.warnings, text, &Warning::text) == 0)
    profile.warnings.emplace_back(text);
}

void warn_once_of_program(Profile& profile, const char* text) {
  const std::filesystem::path program(profile.processes.back().program);
  warn_once(profile, fmt::format(fmt::runtime(text), program.filename().string()));
}

}  // namespace arcprof::profile
