#pragma once

#include <cstdint>

namespace arcprof::wrapper {

// The launcher's arguments are "plugin" or "pg", for the hooks in the objects, and a link command.
enum class Role : std::uint8_t { kCCompiler, kCxxCompiler, kLinkLauncher };

// Becomes the compiler. Returns only on failure, with an exit status.
int wrap(Role role, int count, char** arguments) noexcept;

}  // namespace arcprof::wrapper
