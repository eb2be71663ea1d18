// Warns the runtime before a plain program gives up its access to the profile's folder, as the
// pass's hooks do for a rebuilt one.
#include <sched.h>
#include <sys/fsuid.h>
#include <unistd.h>

#include "runtime/preload/hooks.h"
#include "runtime/preload/next.h"

namespace arcprof::preload {
namespace {

constinit Next<int(uid_t)> next_setuid("setuid");
constinit Next<int(uid_t)> next_seteuid("seteuid");
constinit Next<int(uid_t)> next_setfsuid("setfsuid");
constinit Next<int(uid_t, uid_t)> next_setreuid("setreuid");
constinit Next<int(uid_t, uid_t, uid_t)> next_setresuid("setresuid");
constinit Next<int(const char*)> next_chroot("chroot");
constinit Next<int(int)> next_unshare("unshare");
constinit Next<int(int, int)> next_setns("setns");
constinit Next<int(void*, const void*)> next_capset("capset");

[[gnu::constructor]] void find_access_functions() {
  next_setuid.find();
  next_seteuid.find();
  next_setfsuid.find();
  next_setreuid.find();
  next_setresuid.find();
  next_chroot.find();
  next_unshare.find();
  next_setns.find();
  next_capset.find();
}

template <typename Function, typename... Arguments>
int drop_access(Next<Function>& next, Arguments... arguments) {
  hooks->library_call(abi::LibraryCall::kDropAccess, 0);
  return next.find()(arguments...);
}

}  // namespace
}  // namespace arcprof::preload

using namespace arcprof::preload;

ARCPROF_EXPORT int setuid(uid_t user) noexcept { return drop_access(next_setuid, user); }
ARCPROF_EXPORT int seteuid(uid_t user) noexcept { return drop_access(next_seteuid, user); }
ARCPROF_EXPORT int setfsuid(uid_t user) noexcept { return drop_access(next_setfsuid, user); }

ARCPROF_EXPORT int setreuid(uid_t real, uid_t effective) noexcept {
  return drop_access(next_setreuid, real, effective);
}

ARCPROF_EXPORT int setresuid(uid_t real, uid_t effective, uid_t saved) noexcept {
  return drop_access(next_setresuid, real, effective, saved);
}

ARCPROF_EXPORT int chroot(const char* path) noexcept { return drop_access(next_chroot, path); }
ARCPROF_EXPORT int unshare(int flags) noexcept { return drop_access(next_unshare, flags); }
ARCPROF_EXPORT int setns(int file, int type) noexcept {
  return drop_access(next_setns, file, type);
}

ARCPROF_EXPORT int capset(void* header, const void* data) noexcept {
  return drop_access(next_capset, header, data);
}
