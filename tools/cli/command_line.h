#pragma once

namespace arcprof::cli {

// Runs the command that the arguments name, and returns the exit status. Throws Error.
int run_command_line(int count, char** arguments);

}  // namespace arcprof::cli
