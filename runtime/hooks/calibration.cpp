#include "runtime/hooks/calibration.h"

#include <algorithm>

#include "runtime/base/clock.h"
#include "runtime/threads/thread.h"

namespace arcprof::runtime {
namespace {

void (*empty_function)() = [] {};

// In 1/256 ticks. The best of a few rounds, since an interrupt may fall in any.
template <typename Work>
std::uint64_t least_cost(std::uint64_t times, Work work) {
  std::uint64_t best = ~std::uint64_t{0};
  for (int round = 0; round < 6; ++round) {
    const std::uint64_t start = read_clock();
    for (std::uint64_t time = 0; time < times; ++time) work();
    best = std::min(best, read_clock() - start);
  }
  return best * 256 / times;
}

}  // namespace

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
  header->interval_cost = least_cost(32, [] { cpu::call_hooks(probe.descriptor); }) / 2;
  header->call_cost = least_cost(512, [] { read_once(empty_function)(); });
  tls.thread = &unattached;
}

}  // namespace arcprof::runtime
