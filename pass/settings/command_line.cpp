#include "pass/settings/command_line.h"

#include <fcntl.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/StringSaver.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>

namespace arcprof::pass {
namespace {

int process_argc = 0;
char** process_argv = nullptr;

// glibc passes these to every constructor, also in a library that is loaded later.
__attribute__((constructor)) void remember_arguments(int argc, char** argv) {
  process_argc = argc;
  process_argv = argv;
}

// Clang reads the files named *.cfg beside it without being asked.
bool folder_has_settings(llvm::StringRef folder) {
  std::error_code error;
  for (llvm::sys::fs::directory_iterator entry(folder, error), end; !error && entry != end;
       entry.increment(error)) {
    if (llvm::sys::path::extension(entry->path()) != ".cfg") continue;
    const auto file = llvm::MemoryBuffer::getFile(entry->path());
    if (file && (*file)->getBuffer().contains("arcprof")) return true;
  }
  return false;
}

// Under -c the front end runs inside the driver, whose arguments leave out configuration files.
bool may_have_hidden_arguments(const Arguments& arguments) {
  const std::string program = llvm::sys::fs::getMainExecutable(nullptr, nullptr);
  if (!is_driver(arguments) || !llvm::sys::path::filename(program).contains("clang")) return false;
  const auto has = [&](llvm::StringRef prefix) {
    return llvm::any_of(arguments,
                        [&](llvm::StringRef word) { return word.consume_front(prefix); });
  };
  return has("--config") || !has("-fpass-plugin") ||
         folder_has_settings(llvm::sys::path::parent_path(program));
}

// Empty if the driver shows none.
Arguments front_end_arguments(Arguments driver, llvm::StringSaver& saver) {
  driver.insert(driver.begin() + 1, "-###");
  const std::unique_ptr<llvm::MemoryBuffer> jobs = run_compiler(driver, STDERR_FILENO);
  Arguments arguments;
  for (llvm::StringRef rest = jobs != nullptr ? jobs->getBuffer() : "";
       !rest.empty() && arguments.empty(); rest = rest.split('\n').second) {
    const llvm::StringRef line = rest.split('\n').first;
    if (line.contains("\" \"-cc1\" ")) llvm::cl::TokenizeGNUCommandLine(line, saver, arguments);
  }
  return arguments;
}

Arguments read_arguments() {
  static llvm::BumpPtrAllocator memory;
  llvm::StringSaver saver(memory);
  Arguments arguments(process_argv, process_argv + process_argc);
  llvm::cl::ExpandResponseFiles(saver, llvm::cl::TokenizeGNUCommandLine, arguments);
  if (!may_have_hidden_arguments(arguments)) return arguments;
  const Arguments whole = front_end_arguments(arguments, saver);
  return whole.empty() ? arguments : whole;
}

}  // namespace

const Arguments& own_arguments() {
  static const Arguments arguments = read_arguments();
  return arguments;
}

bool is_driver(const Arguments& arguments) {
  return arguments.size() < 2 || llvm::StringRef(arguments[1]) != "-cc1";
}

std::unique_ptr<llvm::MemoryBuffer> run_compiler(Arguments arguments, int descriptor) {
  return output_of("/proc/self/exe", std::move(arguments), descriptor);
}

std::unique_ptr<llvm::MemoryBuffer> output_of(const char* program, Arguments arguments,
                                              int descriptor) {
  arguments.push_back(nullptr);
  const int output = memfd_create("arcprof", MFD_CLOEXEC);
  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_adddup2(&files, output, descriptor);
  for (const int other : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (other != descriptor)
      posix_spawn_file_actions_addopen(&files, other, "/dev/null", O_RDWR, 0);
  }
  pid_t child = 0;
  int status = -1;
  if (posix_spawnp(&child, program, &files, nullptr, const_cast<char* const*>(arguments.data()),
                   environ) == 0) {
    while (waitpid(child, &status, 0) < 0 && errno == EINTR) {
    }
  }
  posix_spawn_file_actions_destroy(&files);
  auto bytes = llvm::MemoryBuffer::getOpenFile(output, "output", -1, false);
  close(output);
  return status == 0 && bytes ? std::move(*bytes) : nullptr;
}

}  // namespace arcprof::pass
