#include "runtime/hooks/calibration.h"

#include <algorithm>

#include "runtime/base/clock.h"
#include "runtime/threads/thread.h"

namespace arcprof::runtime {

void calibrate() {
  static struct {
    abi::Descriptor descriptor;
    char name[1];
  } probe{{0, sizeof(abi::Descriptor), sizeof(abi::Descriptor), 0, 0}, ""};
  const SignalsBlocked blocked;
  {
    const GlobalLock guard;
    Thread* thread = make_thread(guard);
    if (thread == nullptr) return;
    thread->flags = Thread::kCalibration;
    thread->timer = -1;
    thread->last_tick = read_clock();
    tls.thread = thread;
  }
  constexpr std::uint64_t kCalls = 32;
  std::uint64_t best = ~std::uint64_t{0};
  for (int round = 0; round < 6; ++round) {
    const std::uint64_t start = read_clock();
    for (std::uint64_t call = 0; call < kCalls; ++call) cpu::call_hooks(probe.descriptor);
    best = std::min(best, read_clock() - start);
  }
  header->interval_cost = best * 256 / (2 * kCalls);
  tls.thread = &unattached;
}

}  // namespace arcprof::runtime
