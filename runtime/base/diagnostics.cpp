#include "runtime/base/diagnostics.h"

#include <sys/stat.h>

#include <cerrno>
#include <csignal>

#include "runtime/base/global_lock.h"
#include "runtime/base/text.h"

namespace arcprof::runtime {
namespace {

constexpr std::size_t kLongestPart = 400;

struct stat stderr_at_start;

// Each message has a buffer of its own, so threads need no lock. There are more than the runtime
// has kinds of message.
struct Message {
  std::uint64_t hash;  // 0 while it is unused
  Text<1023> line;
};
Message messages[32];

// Null if this process, or the parent that forked it, has printed the same.
Message* claim_message(std::initializer_list<const char*> parts) {
  std::uint64_t hash = 0;
  for (const char* part : parts) hash = mix(hash, part);
  hash |= 1;
  for (Message& message : messages) {
    std::uint64_t seen = 0;
    if (__atomic_compare_exchange_n(&message.hash, &seen, hash, false, __ATOMIC_RELAXED,
                                    __ATOMIC_RELAXED)) {
      return &message;
    }
    if (seen == hash) break;
  }
  return nullptr;
}

bool stderr_is_unchanged() {
  static struct stat now;
  return sys(SYS_fstat, 2, &now) == 0 && now.st_dev == stderr_at_start.st_dev &&
         now.st_ino == stderr_at_start.st_ino;
}

}  // namespace

void remember_stderr() { sys(SYS_fstat, 2, &stderr_at_start); }

void print_diagnostic(std::initializer_list<const char*> parts) {
  Message* message = claim_message(parts);
  if (message == nullptr || !stderr_is_unchanged()) return;
  auto& line = message->line;
  line.clear().add("arcprof: ");
  for (const char* part : parts) {
    // A long path must not push the cause off the line.
    const std::size_t limit = line.size() + kLongestPart;
    for (; *part != '\0' && line.size() < limit; ++part) {
      line.add(static_cast<unsigned char>(*part) < ' ' ? '?' : *part);
    }
    if (*part != '\0') line.add("...");
  }
  if (line.full()) line.cut_to(line.size() - 1);
  line.add('\n');

  // A failed write raises a signal that would end the program.
  const SignalsBlocked blocked;
  const long result = sys(SYS_write, 2, line.c_str(), line.size());
  if (result == -EPIPE) take_pending_signal(SIGPIPE, nullptr);
  if (result == -EFBIG) take_pending_signal(SIGXFSZ, nullptr);
}

const char* describe_error(long negative_errno) {
  switch (-negative_errno) {
    case EACCES:
    case EPERM:
      return "permission denied";
    case EROFS:
      return "the file system is read-only";
    case ENOSPC:
    case EDQUOT:
      return "the disk is full";
    case EFBIG:
      return "the file size limit is reached (ulimit -f)";
    case ENOENT:
      return "no such file or folder";
    case ENOTDIR:
      return "part of the path is not a folder";
    case ELOOP:
      return "it is a symbolic link";
    case ENAMETOOLONG:
      return "the path is too long";
    case EMFILE:
    case ENFILE:
      return "too many open files";
    case ENOMEM:
      return "out of address space";
    case ENODEV:
      return "the file system cannot map files";
    case EXDEV:
      return "the program has changed its root folder";
    case EXFULL:
      return "the room for children in their parent's profile is used up";
    case ESTALE:
      return "the file was replaced";
    default:
      return "the system refused";
  }
}

}  // namespace arcprof::runtime
