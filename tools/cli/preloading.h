// What `arcprof record` needs to know of the dynamic loader.
#pragma once

#include <string>

namespace arcprof::cli {

// The runtime and the preload library, as LD_PRELOAD takes them. Throws Error if one is missing.
std::string libraries_to_preload();

// The same for the wrappers of "heap" or "locks".
std::string wrapper_library(const std::string& name);

// What is to be recorded besides times and calls.
struct Wrapped {
  bool heap = false;
  bool locks = false;
};

// Empty unless the loader is sure to leave them out of the program that this command starts.
std::string why_not_preloaded(const std::string& command, Wrapped wrapped);

}  // namespace arcprof::cli
