#include "tools/wrapper/probe.h"

#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <fstream>

namespace arcprof::wrapper {
namespace {

namespace fs = std::filesystem;

bool is_file_of_probe(const std::string& name) {
  if (name.empty()) return false;
  std::error_code ignored;
  const fs::path path = fs::absolute(name, ignored).lexically_normal();
  if (path.stem() == "conftest") return true;  // Autoconf
  const std::string text = path;
  const auto has = [&text](const char* part) { return text.find(part) != std::string::npos; };
  // CMake's try_compile may take a source from anywhere, but always names its target alike.
  return has("/meson-private/") || has("/CMakeFiles/cmTC_") ||
         (has("/CMakeFiles/") && (has("/CompilerIdC/") || has("/CompilerIdCXX/")));
}

// Other scripts named configure give their files any name. The search ends at the first ancestor
// that is not a shell or ccache, so a make that such a script starts does real work.
bool is_run_by_configure() {
  for (std::string process = std::to_string(getppid());;) {
    const fs::path folder = "/proc/" + process;
    std::error_code ignored;
    const std::string program = fs::read_symlink(folder / "exe", ignored).filename();
    if (program != "dash" && program != "bash" && program != "sh" && program != "ccache") {
      return false;
    }
    std::ifstream arguments(folder / "cmdline");
    std::string script;
    std::getline(arguments, script, '\0');
    while (std::getline(arguments, script, '\0') && script.starts_with('-') && script != "-c") {
    }
    if (program != "ccache" && fs::path(script).filename() == "configure") return true;

    std::ifstream status(folder / "status");
    for (std::string line; std::getline(status, line);) {
      if (line.starts_with("PPid:\t")) process = line.substr(line.find('\t') + 1);
    }
    if (folder.filename() == process) return false;
  }
}

}  // namespace

bool is_probe(const Invocation& invocation) {
  return is_file_of_probe(invocation.output) ||
         std::ranges::any_of(invocation.inputs, is_file_of_probe) || is_run_by_configure();
}

}  // namespace arcprof::wrapper
