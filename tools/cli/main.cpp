#include <csignal>
#include <exception>
#include <new>

#include "tools/cli/command.h"
#include "tools/cli/command_line.h"
#include "tools/cli/output.h"

namespace {

// It becomes an error of write(), so that no half-written file is left behind. A handler, unlike
// SIG_IGN, does not pass to a program that the tool starts.
void survive(int signal) {
  if (std::signal(signal, [](int /*signal*/) {}) == SIG_IGN)
    static_cast<void>(std::signal(signal, SIG_IGN));
}

}  // namespace

int main(int argc, char** argv) {
  survive(SIGPIPE);
  survive(SIGXFSZ);
  try {
    return arcprof::cli::run_command_line(argc, argv);
  } catch (const std::bad_alloc&) {
    arcprof::cli::tell("out of memory");
  } catch (const std::exception& error) {
    arcprof::cli::tell(error.what());
  }
  return arcprof::cli::kFailure;
}
