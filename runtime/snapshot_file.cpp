#include "runtime/snapshot_file.h"

#include <fcntl.h>
#include <sys/stat.h>

#include <cerrno>

#include "runtime/clock.h"
#include "runtime/file_on_disk.h"
#include "runtime/system.h"
#include "runtime/text.h"

namespace arcprof::runtime {
namespace {

// Not on the stack, which may be a fiber's or a signal handler's.
struct Scratch {
  Path staged;
  struct stat status;
};

long write_and_close(long file, const char* bytes, std::uint64_t size) {
  long result = 0;
  for (std::uint64_t done = 0; done < size && result == 0;) {
    const long written = sys(SYS_write, file, bytes + done, size - done);
    if (written > 0) done += static_cast<std::uint64_t>(written);
    if (written <= 0 && written != -EINTR) result = written < 0 ? written : -EIO;
  }
  const long closed = sys(SYS_close, file);  // some file systems report a full disk only now
  return result != 0 ? result : closed;
}

// Such as /proc/self/fd/N or /dev/null, which must stay what they are.
long write_through(const char* path, const char* bytes, std::uint64_t size, Scratch& scratch) {
  const long file = sys(SYS_openat, AT_FDCWD, path,
                        O_WRONLY | O_CREAT | O_TRUNC | O_NONBLOCK | O_NOCTTY | O_CLOEXEC, 0600);
  if (file < 0) return file;
  // A pipe could block the program, or end it with SIGPIPE.
  if (sys(SYS_fstat, file, &scratch.status) == 0 && !S_ISFIFO(scratch.status.st_mode))
    return write_and_close(file, bytes, size);
  sys(SYS_close, file);
  return -ESPIPE;
}

long replace(const char* path, const char* bytes, std::uint64_t size, Path& staged) {
  std::size_t folder = length_of(path);
  while (folder != 0 && path[folder - 1] != '/') --folder;
  if (staged.clear().add(path).full()) return -ENAMETOOLONG;
  staged.cut_to(folder).add(".arcprof-");
  staged.add_number(static_cast<std::uint64_t>(sys(SYS_gettid))).add('-');
  if (staged.add_number(monotonic_ns(), 16).full()) return -ENAMETOOLONG;

  const long file =
      sys(SYS_openat, AT_FDCWD, staged.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
  if (file < 0) return file;
  long result = write_and_close(file, bytes, size);
  if (result == 0) result = sys(SYS_renameat, AT_FDCWD, staged.c_str(), AT_FDCWD, path);
  if (result != 0) sys(SYS_unlinkat, AT_FDCWD, staged.c_str(), 0);
  return result;
}

long save(const char* path, const char* bytes, std::uint64_t size, Scratch& scratch) {
  if (sys(SYS_newfstatat, AT_FDCWD, path, &scratch.status, 0) == 0) {
    if (is_profile_file(scratch.status)) return -EBUSY;
    // A rename would get round the file's protection.
    if (const long refusal = sys(SYS_faccessat, AT_FDCWD, path, W_OK)) return refusal;
  }
  const bool special =
      sys(SYS_newfstatat, AT_FDCWD, path, &scratch.status, AT_SYMLINK_NOFOLLOW) == 0 &&
      !S_ISREG(scratch.status.st_mode);
  return special ? write_through(path, bytes, size, scratch)
                 : replace(path, bytes, size, scratch.staged);
}

}  // namespace

int save_file(const char* path, const char* bytes, std::uint64_t size) {
  if (size > limit_of(RLIMIT_FSIZE)) return -EFBIG;  // or SIGXFSZ would end the program
  auto* scratch = static_cast<Scratch*>(map_private(sizeof(Scratch)));
  if (scratch == nullptr) return -ENOMEM;
  const long result = save(path, bytes, size, *scratch);
  sys(SYS_munmap, scratch, sizeof *scratch);
  return static_cast<int>(result);
}

}  // namespace arcprof::runtime
