// What `arcprof record` needs to know of the dynamic loader.
#pragma once

#include <string>

namespace arcprof::cli {

// The runtime and the preload library, as LD_PRELOAD takes them. Throws Error if one is missing.
std::string libraries_to_preload();

// The same for the wrappers of "heap" or "locks".
std::string wrapper_library(const std::string& name);

// Empty unless the loader is sure to leave them out of the program that this command starts.
// `wrapped` is what else is to be recorded, such as "heap"; or empty.
std::string why_not_preloaded(const std::string& command, const std::string& wrapped);

}  // namespace arcprof::cli
