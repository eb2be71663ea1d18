#include "tools/support/output.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <charconv>
#include <optional>
#include <random>
#include <string>

#include "tools/support/error.h"

namespace arcprof {
namespace {

namespace fs = std::filesystem;

constexpr int kMostLinks = 40;

[[noreturn]] void fail(const fs::path& path, int error) {
  throw Error(fmt::format("cannot write {}: {}",
                          path == kStandardOutput ? "to standard output" : path.string(),
                          std::generic_category().message(error)),
              error);
}

void write_to(const fs::path& path, int descriptor, const Producer& produce) {
  produce([&](std::string_view bytes) {
    if (const int error = write_all(descriptor, bytes); error != 0) fail(path, error);
  });
}

void write_and_close(const fs::path& path, int descriptor, const Producer& produce) {
  try {
    write_to(path, descriptor, produce);
  } catch (...) {
    ::close(descriptor);
    throw;
  }
  // Some file systems report a full disk only now.
  if (::close(descriptor) != 0) fail(path, errno);
}

// /dev/stdout and /dev/fd/N stand for a descriptor, with its offset and append mode, even when a
// regular file lies behind it.
std::optional<int> descriptor_named_by(const fs::path& path) {
  if (path == kStandardOutput) return STDOUT_FILENO;
  std::error_code missing;
  if (!fs::equivalent(path.parent_path(), "/proc/self/fd", missing)) return std::nullopt;
  const std::string name = path.filename();
  int descriptor = -1;
  std::from_chars(name.data(), name.data() + name.size(), descriptor);
  return descriptor;
}

fs::path follow_links(const fs::path& start) {
  fs::path path = start;
  for (int links = 0; links < kMostLinks; ++links) {
    if (descriptor_named_by(path)) return path;
    std::error_code not_a_link;
    const fs::path next = fs::read_symlink(path, not_a_link);
    if (not_a_link) return path;
    path = path.parent_path() / next;
  }
  fail(start, ELOOP);
}

}  // namespace

StagedOutput::StagedOutput(fs::path path, std::string_view bytes)
    : StagedOutput(std::move(path), [bytes](const auto& write) { write(bytes); }) {}

StagedOutput::StagedOutput(fs::path path, const Producer& produce)
    : path_(std::move(path)), target_(follow_links(path_)) {
  std::error_code missing;
  const fs::file_status status = fs::status(target_, missing);
  if (const std::optional<int> descriptor = descriptor_named_by(target_)) {
    write_to(path_, *descriptor, produce);
  } else if (fs::exists(status) && !fs::is_regular_file(status)) {
    const int opened = ::open(target_.c_str(), O_WRONLY | O_CLOEXEC | O_NOCTTY);
    if (opened < 0) fail(path_, errno);
    write_and_close(path_, opened, produce);
  } else if (fs::exists(status) && ::access(target_.c_str(), W_OK) != 0) {
    fail(path_, errno);  // a rename would get round the file's protection
  } else {
    stage(produce);
  }
}

StagedOutput::~StagedOutput() { discard(); }

void StagedOutput::stage(const Producer& produce) {
  // Not mkstemp, whose mode could be mended only by changing the umask of a whole application.
  std::random_device random;
  const fs::path name =
      target_.parent_path() / fmt::format(".arcprof-{:x}{:x}", random(), random());
  struct stat old{};
  const bool replaces = ::stat(target_.c_str(), &old) == 0;
  const int descriptor = ::open(name.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC,
                                replaces ? S_IRUSR | S_IWUSR : DEFFILEMODE);
  if (descriptor < 0) fail(path_, errno);
  staged_ = name;
  if (replaces) ::fchmod(descriptor, old.st_mode & ACCESSPERMS);  // not every file system has modes
  try {
    write_and_close(path_, descriptor, produce);
  } catch (...) {
    discard();
    throw;
  }
}

void StagedOutput::commit() {
  if (staged_.empty()) return;
  if (::rename(staged_.c_str(), target_.c_str()) != 0) fail(path_, errno);
  staged_.clear();
}

void StagedOutput::discard() {
  if (!staged_.empty()) ::unlink(staged_.c_str());
  staged_.clear();
}

void write_output(const fs::path& path, std::string_view bytes) {
  StagedOutput(path, bytes).commit();
}

void write_output(const fs::path& path, const Producer& produce) {
  StagedOutput(path, produce).commit();
}

int write_all(int descriptor, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = ::write(descriptor, bytes.data(), bytes.size());
    if (written >= 0) {
      bytes.remove_prefix(static_cast<std::size_t>(written));
    } else if (errno == EAGAIN) {
      pollfd writable{.fd = descriptor, .events = POLLOUT, .revents = 0};
      ::poll(&writable, 1, -1);
    } else if (errno != EINTR) {
      return errno == EPIPE ? 0 : errno;
    }
  }
  return 0;
}

}  // namespace arcprof
