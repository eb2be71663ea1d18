#include "runtime/mcount/stack_memory.h"

#include <sys/auxv.h>

#include "runtime/base/system.h"

namespace arcprof::runtime {
namespace {

constexpr std::uint64_t kUsualSize = 8 << 20;

std::uint64_t first_stack_top = 0;

}  // namespace

void find_first_stack() { first_stack_top = getauxval(AT_RANDOM); }

// glibc keeps a thread's own data at the top of its stack.
void OwnStack::reset() {
  const bool is_first = sys(SYS_gettid) == sys(SYS_getpid);
  high_ = is_first ? first_stack_top : cpu::thread_pointer();
  low_ = high_ / cpu::kPageSize * cpu::kPageSize;
  floor_ = low_ - kUsualSize;
}

bool OwnStack::ask_kernel(std::uint64_t address, std::uint64_t here) {
  // A guard page ends it.
  for (std::uint64_t low = low_; address < low && address >= floor_; low -= cpu::kPageSize) {
    if (is_readable(low - cpu::kPageSize)) {
      low_ = low - cpu::kPageSize;
    } else {
      floor_ = low;
    }
  }
  return address / cpu::kPageSize == here / cpu::kPageSize || is_readable(address);
}

}  // namespace arcprof::runtime
