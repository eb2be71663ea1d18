// Runs during the build: arcprof_manual_writer BASH_OUT ZSH_OUT MAN_OUT MAN_OUTLINE VARIABLES_OUT
#include <cstdio>
#include <exception>
#include <string>
#include <vector>

#include "tools/manual/completion.h"
#include "tools/manual/man_page.h"
#include "tools/manual/variables_page.h"
#include "tools/support/output.h"

int main(int argc, char** argv) {
  try {
    const std::vector<std::string> paths(argv + 1, argv + argc);
    arcprof::write_output(paths.at(0), arcprof::manual::bash_completion());
    arcprof::write_output(paths.at(1), arcprof::manual::zsh_completion());
    arcprof::write_output(paths.at(2), arcprof::manual::man_page(paths.at(3)));
    arcprof::write_output(paths.at(4), arcprof::manual::variables_page());
    return 0;
  } catch (const std::exception& error) {
    static_cast<void>(std::fprintf(stderr, "cannot write the manual: %s\n", error.what()));
    return 1;
  }
}
