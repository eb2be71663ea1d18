// What `arcprof record` needs to know of the dynamic loader.
#pragma once

#include <string>

namespace arcprof::cli {

// The runtime and the preload library, as LD_PRELOAD takes them. Throws Error if one is missing.
std::string libraries_to_preload();

// The same for the wrappers of the allocator.
std::string heap_library();

// Empty unless the loader is sure to leave them out of the program that this command starts.
std::string why_not_preloaded(const std::string& command, bool for_heap);

}  // namespace arcprof::cli
