#include "runtime/hooks/calibration.h"

#include "runtime/base/clock.h"
#include "runtime/threads/thread.h"
#include "runtime/tree/clock_costs.h"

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
  set_clock_costs({least_cost(32, [] { cpu::call_hooks(probe.descriptor); }) / 2, measure_call()});
  tls.thread = &unattached;
}

}  // namespace arcprof::runtime
