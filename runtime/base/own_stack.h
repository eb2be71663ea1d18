// Tells which stack addresses may be read. A frame on the shadow stack may lie on a fiber's stack
// that has since been unmapped. Asking the kernel each time would be slow, so each thread remembers
// the range that it knows to be its own stack.
#pragma once

#include <cstdint>

namespace arcprof::runtime {

// Call once, where libc may be called.
void find_first_stack();

// The part of the calling thread's own stack that it is known to have.
class OwnStack {
 public:
  void reset();

  // `here` is an address on the stack that is in use.
  bool can_read(std::uint64_t address, std::uint64_t here) {
    return (address >= low_ && address < high_) || ask_kernel(address, here);
  }

  // False for a fiber's or an alternate stack, unless that is a variable on this one.
  bool holds(std::uint64_t address) {
    if (address < low_) extend_to(address);
    return address >= low_ && address < high_;
  }

  [[nodiscard]] std::uint64_t top() const { return high_; }

 private:
  void extend_to(std::uint64_t address);
  bool ask_kernel(std::uint64_t address, std::uint64_t here);

  std::uint64_t low_ = 0;
  std::uint64_t high_ = 0;
  std::uint64_t floor_ = 0;  // it reaches no lower
};

// The calling thread's.
OwnStack& own_stack();

}  // namespace arcprof::runtime
