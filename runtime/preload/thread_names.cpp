// Tells the runtime when a plain program names a thread, as the pass's hooks do for a rebuilt one.
#include <linux/prctl.h>
#include <pthread.h>

#include "runtime/preload/hooks.h"
#include "runtime/preload/next.h"

namespace arcprof::preload {
namespace {

constinit Next<int(pthread_t, const char*)> next_setname("pthread_setname_np");
constinit Next<int(int, ...)> next_prctl("prctl");

[[gnu::constructor]] void find_naming_functions() {
  next_setname.find();
  next_prctl.find();
}

}  // namespace
}  // namespace arcprof::preload

using namespace arcprof::preload;
using arcprof::abi::LibraryCall;

ARCPROF_EXPORT int pthread_setname_np(pthread_t thread, const char* name) noexcept {
  const int error = next_setname.find()(thread, name);
  hooks->library_call(LibraryCall::kThreadNamed, thread);
  return error;
}

// libc declares it with an ellipsis, whose first words lie in the same registers.
ARCPROF_EXPORT int prctl(int option, long a, long b, long c, long d) noexcept {
  const int result = next_prctl.find()(option, a, b, c, d);
  if (option == PR_SET_NAME) hooks->library_call(LibraryCall::kThreadNamed, 0);
  return result;
}
