// Gives each instrumented function a Function record at its first call. The record copies the name,
// file and line from the function's descriptor, so a report needs no binary for instrumented code.
// Each function also gets a small number, which is the key of the tree's child tables.
#pragma once

#include "arcprof/internal/abi.h"
#include "runtime/storage/profile_file.h"

namespace arcprof::runtime {

// The first numbers stand for the system sites of each kind of wait.
constexpr std::uint32_t system_site_number(abi::Wait wait) {
  return 1 + static_cast<std::uint32_t>(wait);
}

// `code` is any address inside the function. Returns its record, or none if the file is full.
Ref register_function(const GlobalLock& guard, abi::Descriptor& descriptor, std::uint64_t code);

// The same for mcount code, which the tool names from the binary. `start` is the object's own.
Ref register_mcount_function(const GlobalLock& guard, Ref object, std::uint64_t start,
                             std::uint64_t size);

inline bool is_mcount_function(const format::Node& node) {
  return node.function != 0 &&
         (at<format::Function>(node.function).record.flags & format::Function::kMcount) != 0;
}

// This process's record for a function that it, or an ancestor, recorded.
Ref import_function(const GlobalLock& guard, Ref function);

struct CodeRange {
  std::uint64_t start = 0;
  std::uint64_t end = 0;

  [[nodiscard]] bool holds(std::uint64_t address) const {
    return address >= start && address < end;
  }
  // Whether this can be a return address into the range. One that equals `end` is usually a pointer
  // to the next function, so it counts only if a call ends there: one that never returns.
  [[nodiscard]] bool holds_return(std::uint64_t address) const {
    address = cpu::without_signature(address);
    return holds(address - 1) && (address != end || cpu::follows_call(address));
  }
};

// Names the runtime's code that OpenMP's work passes through. Returns none if the file is full.
Ref register_launchers(const GlobalLock& guard, const CodeRange& code);

// Looks `code` up in a module's .eh_frame_hdr, which may be null. Empty if it is not there.
CodeRange function_around(const std::uint8_t* index, std::uint64_t code);

// Where the function's code is now. Empty if that is unknown, or for none.
CodeRange code_of(Ref function);

}  // namespace arcprof::runtime
