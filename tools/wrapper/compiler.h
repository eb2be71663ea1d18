// The compiler that does a wrapper's work.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>

#include "tools/wrapper/invocation.h"

namespace arcprof::wrapper {

enum class Language : std::uint8_t { kC, kCxx };

// The words that start it: `chosen` if that is not empty, or else ARCPROF_CC or ARCPROF_CXX, or the
// partner of the other of these, or the newest clang that has a pass in `plugins`, or GCC.
Words choose_compiler(Language language, const std::string& chosen,
                      const std::filesystem::path& plugins);

// The major version, or 0 for GCC. Throws std::runtime_error if it is neither.
int clang_version(const Words& compiler);

// 0 if the mark, or a number after it, is missing.
int number_after(std::string_view mark, std::string_view text);

// Such as "x86_64": the first part of a target triple, or the whole of one that is not for Linux.
std::string host_machine();
std::string target_machine(const Words& compiler, const Invocation& invocation);

}  // namespace arcprof::wrapper
