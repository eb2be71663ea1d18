#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "tools/wrapper/invocation.h"

namespace arcprof::wrapper {

// Every program that the name could mean, in the order of PATH. The wrappers themselves are left
// out, so that a link to one may be named cc or gcc.
std::vector<std::filesystem::path> find_programs(const std::string& name);

bool is_wrapper(const std::filesystem::path& program);

// What the command writes to standard output and error. These two throw std::runtime_error if it
// cannot run.
std::string output_of(const Words& command);
[[noreturn]] void become(const Words& command);

}  // namespace arcprof::wrapper
