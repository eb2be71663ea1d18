#include <fmt/core.h>

#include <filesystem>

#include "tools/cli/commands.h"
#include "tools/profile/error.h"

namespace arcprof::cli {

void run_flags() {
  // Found from the executable, so that an installed tree can be moved.
  const std::filesystem::path prefix =
      std::filesystem::read_symlink("/proc/self/exe").parent_path().parent_path();
  const std::filesystem::path plugin = prefix / "lib/arcprof/pass.so";
  if (!std::filesystem::exists(plugin)) {
    throw Error(fmt::format("the compiler plugin {} is missing; keep bin/ and lib/ side by side",
                            plugin.string()));
  }
  write_output(kStandardOutput, fmt::format("-fpass-plugin={}\n", plugin.string()));
}

}  // namespace arcprof::cli
