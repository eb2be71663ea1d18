#include "tools/wrapper/process.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdlib>
#include <sstream>
#include <stdexcept>
#include <system_error>

namespace arcprof::wrapper {
namespace {

namespace fs = std::filesystem;

fs::path program_of(const Words& command) {
  const std::vector<fs::path> found = find_programs(command.front());
  if (found.empty() && is_wrapper(command.front())) {
    throw std::runtime_error(
        "a wrapper cannot be its own compiler. Name clang or GCC in ARCPROF_CC and ARCPROF_CXX");
  }
  if (found.empty()) {
    throw std::runtime_error("cannot find the compiler '" + command.front() +
                             "'. Install it, or name another in ARCPROF_CC or ARCPROF_CXX");
  }
  return found.front();
}

// GCC finds its other parts from the first word, which must not lead it to a wrapper.
std::vector<char*> pointers_to(const fs::path& program, const Words& command) {
  std::vector<char*> pointers;
  for (const std::string& word : command) pointers.push_back(const_cast<char*>(word.c_str()));
  pointers.front() = const_cast<char*>(program.c_str());
  pointers.push_back(nullptr);
  return pointers;
}

[[noreturn]] void fail(int error, const fs::path& program) {
  throw std::system_error(error, std::generic_category(), "cannot run " + program.string());
}

}  // namespace

std::vector<fs::path> find_programs(const std::string& name) {
  std::vector<fs::path> found;
  const auto consider = [&found](const fs::path& path) {
    std::error_code ignored;
    if (access(path.c_str(), X_OK) == 0 && fs::is_regular_file(path, ignored) &&
        !is_wrapper(path)) {
      found.push_back(path);
    }
  };
  if (name.find('/') != std::string::npos) {
    consider(name);
    return found;
  }
  const char* path = std::getenv("PATH");
  std::istringstream folders(path != nullptr ? path : "/usr/bin:/bin");
  for (std::string folder; std::getline(folders, folder, ':');) {
    consider(fs::path(folder.empty() ? "." : folder) / name);
  }
  return found;
}

bool is_wrapper(const fs::path& program) {
  std::error_code ignored;
  const fs::path name = fs::weakly_canonical(program, ignored).filename();
  return name == "arcprof-cc" || name == "arcprof-c++";
}

std::string output_of(const Words& command) {
  const fs::path program = program_of(command);
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) fail(errno, program);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_adddup2(&actions, ends[1], STDERR_FILENO);
  pid_t child = 0;
  const int error = posix_spawn(&child, program.c_str(), &actions, nullptr,
                                pointers_to(program, command).data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  close(ends[1]);
  std::string output;
  std::array<char, 4096> buffer{};
  for (ssize_t size = 0; (size = read(ends[0], buffer.data(), buffer.size())) > 0;) {
    output.append(buffer.data(), size);
  }
  close(ends[0]);
  if (error != 0) fail(error, program);
  waitpid(child, nullptr, 0);
  return output;
}

void become(const Words& command) {
  const fs::path program = program_of(command);
  execvp(program.c_str(), pointers_to(program, command).data());
  fail(errno, program);
}

}  // namespace arcprof::wrapper
