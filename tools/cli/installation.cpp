#include "tools/cli/installation.h"

#include <fmt/core.h>

#include "tools/support/error.h"

namespace arcprof::cli {

std::filesystem::path installed_file(std::string_view what, const std::filesystem::path& path) {
  // Found from the executable, so that an installed tree can be moved.
  std::filesystem::path file =
      std::filesystem::read_symlink("/proc/self/exe").parent_path().parent_path() / path;
  if (!std::filesystem::exists(file)) {
    throw Error(
        fmt::format("{} {} is missing; keep bin/ and lib/ side by side", what, file.string()));
  }
  return file;
}

}  // namespace arcprof::cli
