// Walks a stack excerpt with libunwind, using the unwind tables of the binaries on disk.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "tools/profile/binary.h"

struct unw_addr_space;

namespace arcprof::profile {

struct Snapshot {
  struct Module {
    std::uint64_t start;
    std::uint64_t end;
    std::uint64_t bias;
    const Binary* binary;
    std::size_t tag;  // for the caller's use
  };

  std::array<std::uint64_t, 17> registers{};  // by DWARF number
  std::string stack;
  std::vector<Module> modules;
};

class Unwinder {
 public:
  Unwinder();
  ~Unwinder();
  Unwinder(const Unwinder&) = delete;
  Unwinder& operator=(const Unwinder&) = delete;

  // Gets each caller's module and the module's own address of the call; returns whether to go on.
  using Visit = std::function<bool(const Snapshot::Module&, std::uint64_t)>;

  // Visits the callers of the sampled frame, innermost first, as far as the excerpt reaches.
  void walk(const Snapshot& snapshot, const Visit& visit);

 private:
  unw_addr_space* space_;
  int reads_left_;
};

}  // namespace arcprof::profile
