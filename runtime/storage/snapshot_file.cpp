#include "runtime/storage/snapshot_file.h"

#include <fcntl.h>
#include <sys/stat.h>

#include <cerrno>

#include "runtime/base/clock.h"
#include "runtime/base/system.h"
#include "runtime/base/text.h"
#include "runtime/storage/file_on_disk.h"

namespace arcprof::runtime {
namespace {

using format::FileView;

// Not on the stack, which may be a fiber's or a signal handler's.
struct Scratch {
  Path staged;
  struct stat status;
};

long write_part(long file, const FileView& bytes, std::uint64_t from, std::uint64_t end) {
  while (from < end) {
    const long written = sys(SYS_pwrite64, file, bytes.start + from, end - from, from);
    if (written > 0) from += static_cast<std::uint64_t>(written);
    if (written <= 0 && written != -EINTR) return written < 0 ? written : -EIO;
  }
  return 0;
}

// What no reader needs, such as the empty part of a ring, becomes a hole.
long write_and_close(long file, const FileView& bytes) {
  constexpr std::uint64_t kSmallestHole = 64 << 10;
  long result = 0;
  std::uint64_t done = 0;
  bytes.for_each_record(bytes.header().end,
                        [&](format::Kind kind, std::uint64_t offset, std::uint32_t size) {
                          const std::uint64_t used = format::size_in_use(bytes, kind, offset, size);
                          if (result != 0 || size - used < kSmallestHole) return;
                          result = write_part(file, bytes, done, offset + used);
                          done = offset + size - format::kUnit;  // so that the file has its length
                        });
  if (result == 0) result = write_part(file, bytes, done, bytes.size);
  const long closed = sys(SYS_close, file);  // some file systems report a full disk only now
  return result != 0 ? result : closed;
}

// Such as /proc/self/fd/N or /dev/null, which must stay what they are.
long write_through(const char* path, const FileView& bytes, Scratch& scratch) {
  const long file = sys(SYS_openat, AT_FDCWD, path,
                        O_WRONLY | O_CREAT | O_TRUNC | O_NONBLOCK | O_NOCTTY | O_CLOEXEC, 0600);
  if (file < 0) return file;
  // A pipe could block the program, or end it with SIGPIPE.
  if (sys(SYS_fstat, file, &scratch.status) == 0 && !S_ISFIFO(scratch.status.st_mode))
    return write_and_close(file, bytes);
  sys(SYS_close, file);
  return -ESPIPE;
}

long replace(const char* path, const FileView& bytes, Path& staged) {
  std::size_t folder = length_of(path);
  while (folder != 0 && path[folder - 1] != '/') --folder;
  if (staged.clear().add(path).full()) return -ENAMETOOLONG;
  staged.cut_to(folder).add(".arcprof-");
  staged.add_number(static_cast<std::uint64_t>(sys(SYS_gettid))).add('-');
  if (staged.add_number(monotonic_ns(), 16).full()) return -ENAMETOOLONG;

  const long file =
      sys(SYS_openat, AT_FDCWD, staged.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
  if (file < 0) return file;
  long result = write_and_close(file, bytes);
  if (result == 0) result = sys(SYS_renameat, AT_FDCWD, staged.c_str(), AT_FDCWD, path);
  if (result != 0) sys(SYS_unlinkat, AT_FDCWD, staged.c_str(), 0);
  return result;
}

long save(const char* path, const FileView& bytes, Scratch& scratch) {
  if (sys(SYS_newfstatat, AT_FDCWD, path, &scratch.status, 0) == 0) {
    if (is_profile_file(scratch.status)) return -EBUSY;
    // A rename would get round the file's protection.
    if (const long refusal = sys(SYS_faccessat, AT_FDCWD, path, W_OK)) return refusal;
  }
  const bool special =
      sys(SYS_newfstatat, AT_FDCWD, path, &scratch.status, AT_SYMLINK_NOFOLLOW) == 0 &&
      !S_ISREG(scratch.status.st_mode);
  return special ? write_through(path, bytes, scratch) : replace(path, bytes, scratch.staged);
}

}  // namespace

int save_file(const char* path, const FileView& bytes) {
  if (bytes.size > limit_of(RLIMIT_FSIZE)) return -EFBIG;  // or SIGXFSZ would end the program
  auto* scratch = static_cast<Scratch*>(map_private(sizeof(Scratch)));
  if (scratch == nullptr) return -ENOMEM;
  const long result = save(path, bytes, *scratch);
  sys(SYS_munmap, scratch, sizeof *scratch);
  return static_cast<int>(result);
}

}  // namespace arcprof::runtime
