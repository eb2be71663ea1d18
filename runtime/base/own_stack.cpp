#include "runtime/base/own_stack.h"

#include <sys/auxv.h>

#include "runtime/base/system.h"

namespace arcprof::runtime {
namespace {

constexpr std::uint64_t kUsualSize = 8 << 20;

std::uint64_t first_stack_top = 0;
constinit thread_local OwnStack calling_threads;

}  // namespace

void find_first_stack() { first_stack_top = getauxval(AT_RANDOM); }

// glibc keeps a thread's own data at the top of its stack.
void OwnStack::reset() {
  const bool is_first = sys(SYS_gettid) == sys(SYS_getpid);
  high_ = is_first ? first_stack_top : cpu::thread_pointer();
  low_ = high_ / cpu::kPageSize * cpu::kPageSize;
  floor_ = low_ - kUsualSize;
}

void OwnStack::extend_to(std::uint64_t address) {
  // A guard page ends it.
  for (std::uint64_t low = low_; address < low && address >= floor_; low -= cpu::kPageSize) {
    if (is_readable(low - cpu::kPageSize)) {
      low_ = low - cpu::kPageSize;
    } else {
      floor_ = low;
    }
  }
}

bool OwnStack::ask_kernel(std::uint64_t address, std::uint64_t here) {
  extend_to(address);
  return address / cpu::kPageSize == here / cpu::kPageSize || is_readable(address);
}

OwnStack& own_stack() {
  if (calling_threads.top() == 0) calling_threads.reset();
  return calling_threads;
}

}  // namespace arcprof::runtime
