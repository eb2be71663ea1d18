#include "pass/command_line.h"

#include <llvm/Support/CommandLine.h>

namespace arcprof::pass {
namespace {

int process_argc = 0;
char** process_argv = nullptr;

// glibc passes these to every constructor, also in a library that is loaded later.
__attribute__((constructor)) void remember_arguments(int argc, char** argv) {
  process_argc = argc;
  process_argv = argv;
}

}  // namespace

Arguments own_arguments(llvm::StringSaver& saver) {
  Arguments arguments(process_argv, process_argv + process_argc);
  llvm::cl::ExpandResponseFiles(saver, llvm::cl::TokenizeGNUCommandLine, arguments);
  return arguments;
}

}  // namespace arcprof::pass
