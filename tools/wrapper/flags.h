// What arcprof adds to a compiler's command line.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>

#include "tools/wrapper/invocation.h"
#include "tools/wrapper/link_step.h"

namespace arcprof::wrapper {

struct Job {
  std::filesystem::path prefix;  // of arcprof's install
  Words compiler{};
  int clang = 0;  // its major version; 0 for GCC
};

inline constexpr char kLightFlag[] = "-fplugin-arg-arcprof-light";
inline constexpr char kWorkFlag[] = "-fplugin-arg-arcprof-work";

enum class Hooks : std::uint8_t { kPlugin, kPg };

struct LinkFlags {
  Words words{};
  std::string complaint{};  // why the program will not be recorded, if so
};

// The invocation's settings must all be filters. Throws std::runtime_error if there is no plugin.
Words hook_flags(const Job& job, const Invocation& invocation);

// They go after the user's objects and libraries.
LinkFlags link_flags(const Job& job, const Invocation& invocation, const LinkStep& step,
                     Hooks hooks);

// Keeps clang from warning of flags that an input, such as assembly, has no use for.
Words quietly(const Words& flags);

}  // namespace arcprof::wrapper
