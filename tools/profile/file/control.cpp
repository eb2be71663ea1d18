#include "tools/profile/file/control.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <chrono>
#include <csignal>
#include <system_error>
#include <thread>

#include "arcprof/internal/timed_names.h"
#include "tools/profile/file/records.h"
#include "tools/profile/file/snapshot.h"
#include "tools/support/error.h"
#include "tools/support/limits.h"
#include "tools/support/mapped_file.h"

namespace arcprof::profile {
namespace {

constexpr std::uint64_t kLargestPage = 64 << 10;
constexpr std::chrono::seconds kLongestWaitForLock{5};

// The whole of the file that there may ever be, shared with its process.
class WritableProfile {
 public:
  explicit WritableProfile(const std::filesystem::path& file)
      : name_(file), descriptor_(open(file.c_str(), O_RDWR | O_CLOEXEC)) {
    if (descriptor_ >= 0)
      start_ = mmap(nullptr, kLargestFile, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor_, 0);
    if (start_ != MAP_FAILED) return;
    const int error = errno;
    if (descriptor_ >= 0) close(descriptor_);
    fail(error);
  }
  WritableProfile(const WritableProfile&) = delete;
  WritableProfile& operator=(const WritableProfile&) = delete;
  ~WritableProfile() {
    munmap(start_, kLargestFile);
    close(descriptor_);
  }

  [[nodiscard]] format::Header& header() const { return *static_cast<format::Header*>(start_); }

  [[nodiscard]] format::FileView bytes() const {
    struct stat status{};
    if (fstat(descriptor_, &status) != 0) fail(errno);
    return {static_cast<char*>(start_), std::min<std::uint64_t>(status.st_size, kLargestFile)};
  }

  [[nodiscard]] format::Baseline* add_window(std::uint64_t size) const {
    size = (size + kLargestPage - 1) / kLargestPage * kLargestPage;
    std::uint64_t offset = format::read_shared(header().claimed);
    do {
      if (offset + size > std::min(header().claimable, kLargestFile)) {
        throw Error(
            fmt::format("{} has no room left for a window. Restart its program with a larger "
                        "ARCPROF_MAX_MEMORY.",
                        name_));
      }
    } while (!__atomic_compare_exchange_n(&header().claimed, &offset, offset + size, false,
                                          __ATOMIC_RELAXED, __ATOMIC_RELAXED));
    // A full disk would otherwise be a SIGBUS, here or in the program.
    if (const int error =
            posix_fallocate(descriptor_, static_cast<off_t>(offset), static_cast<off_t>(size)))
      fail(error);
    auto* window = reinterpret_cast<format::Baseline*>(static_cast<char*>(start_) + offset);
    window->record = {format::Baseline::kKind, 0, static_cast<std::uint32_t>(size)};
    return window;
  }

 private:
  [[noreturn]] void fail(int error) const {
    throw Error(fmt::format("cannot change {}: {}.{}", name_,
                            std::generic_category().message(error),
                            error == EACCES ? " Run arcprof as the program's user." : ""));
  }

  std::string name_;
  int descriptor_;
  void* start_ = MAP_FAILED;
};

// The program's own calls wait for it, so nothing short of SIGKILL or SIGSTOP may halt its holder.
class WindowLock {
 public:
  explicit WindowLock(format::Header& header) : header_(header) {
    sigset_t all;
    sigfillset(&all);
    const auto is_gone = [](std::uint32_t pid) {
      return kill(static_cast<pid_t>(pid), 0) != 0 && errno == ESRCH;
    };
    const auto deadline = std::chrono::steady_clock::now() + kLongestWaitForLock;
    while (std::chrono::steady_clock::now() < deadline) {
      pthread_sigmask(SIG_SETMASK, &all, &before_);
      if (format::try_baseline_lock(header, static_cast<std::uint32_t>(getpid()), is_gone)) return;
      pthread_sigmask(SIG_SETMASK, &before_, nullptr);
      std::this_thread::yield();
    }
    throw Error(
        fmt::format("process {} is starting, stopping or resetting it, and does not finish. If it "
                    "is suspended, let it go on.",
                    header.baseline_lock));
  }
  WindowLock(const WindowLock&) = delete;
  WindowLock& operator=(const WindowLock&) = delete;
  ~WindowLock() {
    format::release_baseline_lock(header_);
    pthread_sigmask(SIG_SETMASK, &before_, nullptr);
  }

 private:
  format::Header& header_;
  sigset_t before_{};
};

}  // namespace

Steered steer(const std::filesystem::path& live_profile, format::Change change) {
  const format::Header header = read_header(MappedFile(live_profile).bytes(), live_profile);
  const std::uint32_t pid = header.lineage[0].pid;
  if (header.version == 1) {
    throw Error(fmt::format(
        "process {} has the runtime of an older arcprof, which cannot be steered. Restart it.",
        pid));
  }
  const WritableProfile profile(live_profile);
  const WindowLock lock(profile.header());
  const bool changed = format::has_effect(change, profile.header().baseline);
  if (changed) {
    const Snapshot snapshot(live_profile, /*with_timelines=*/false, Snapshot::Counters::kWholeRun);
    if (!snapshot.is_live()) throw Error(fmt::format("process {} has just ended.", pid));
    format::change_window(profile.bytes(), snapshot.bytes(), change,
                          [&](std::uint64_t size) { return profile.add_window(size); });
  }
  return {pid, changed, (profile.header().baseline & format::kPaused) != 0};
}

std::uint32_t add_timed_names(const std::filesystem::path& live_profile,
                              std::set<std::string> names) {
  const format::Header header = read_header(MappedFile(live_profile).bytes(), live_profile);
  const std::uint32_t pid = header.lineage[0].pid;
  const WritableProfile profile(live_profile);
  format::TimedNames* list = nullptr;
  profile.bytes().for_each<format::TimedNames>([&](format::TimedNames& found) { list = &found; });
  if (list == nullptr) {
    throw Error(fmt::format(
        "process {} has the runtime of an older arcprof, which takes no names. Restart it.", pid));
  }
  const WindowLock lock(profile.header());
  char* text = reinterpret_cast<char*>(list + 1);
  const std::size_t room = list->record.size - sizeof *list;
  const std::size_t length = std::min<std::size_t>(list->length, room);
  timed_names::for_each({text, text + length},
                        [&](timed_names::Name name) { names.erase({name.begin, name.end}); });
  std::string more;
  for (const std::string& name : names) more += timed_names::kEndOfList + name;
  if (more.size() > room - length) {
    throw Error(fmt::format(
        "process {} has room for only {} more characters of names. Restart it with ARCPROF_TIME.",
        pid, room - length));
  }
  more.copy(text + length, more.size());
  __atomic_store_n(&list->length, length + more.size(), __ATOMIC_RELEASE);
  return pid;
}

}  // namespace arcprof::profile
