// Starts and steers recording for code that was built with -pg or -finstrument-functions.
#include "runtime/mcount/init.h"
#include "runtime/process/api.h"
#include "runtime/process/process.h"

namespace arcprof::runtime {

HookState start_for_mcount() {
  if (ensure_started()) return HookState::kOn;
  // Someone else may be starting it, and have called the program's own malloc.
  return stays_off() ? HookState::kOff : HookState::kNew;
}

}  // namespace arcprof::runtime

// An executable that was linked with -pg calls these. libc's would take SIGPROF for a second
// sampler, and write a gmon.out without calls.
// NOLINTBEGIN(*-reserved-identifier, *-identifier-naming)
extern "C" {
[[gnu::weak, gnu::visibility("default")]] void __monstartup() {}
[[gnu::weak, gnu::visibility("default")]] void monstartup() {}
[[gnu::weak, gnu::visibility("default")]] void moncontrol(int on) {
  arcprof_api(on != 0 ? ARCPROF_START_ : ARCPROF_STOP_, nullptr);
}
[[gnu::weak, gnu::visibility("default")]] void _mcleanup() {}
}
// NOLINTEND(*-reserved-identifier, *-identifier-naming)
