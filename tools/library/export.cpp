// The C entry points. Nothing of them may reach the program: no exception, signal or errno.
#include <fmt/format.h>

#include <cerrno>
#include <csignal>
#include <cstdio>
#include <exception>
#include <memory>

#include "tools/library/opened_profile.h"
#include "tools/support/error.h"

struct arcprof_profile_ {
  explicit arcprof_profile_(std::unique_ptr<arcprof::library::Source> opened)
      : source(std::move(opened)), figures(source->read(false, false)) {}

  std::unique_ptr<arcprof::library::Source> source;
  arcprof::library::Figures figures;
};

namespace arcprof::library {
namespace {

thread_local char last_error[1024];

// A closed pipe or a limit on file sizes becomes an error of write().
class QuietWrites {
 public:
  QuietWrites() {
    sigemptyset(&signals_);
    sigaddset(&signals_, SIGPIPE);
    sigaddset(&signals_, SIGXFSZ);
    pthread_sigmask(SIG_BLOCK, &signals_, &before_);
    sigset_t pending;
    sigpending(&pending);
    for (const int signal : {SIGPIPE, SIGXFSZ}) {
      if (sigismember(&pending, signal) != 0) sigdelset(&signals_, signal);  // the program's own
    }
  }
  QuietWrites(const QuietWrites&) = delete;
  QuietWrites& operator=(const QuietWrites&) = delete;
  ~QuietWrites() {
    const timespec no_wait{};
    while (sigtimedwait(&signals_, nullptr, &no_wait) > 0) {
    }
    pthread_sigmask(SIG_SETMASK, &before_, nullptr);
  }

 private:
  sigset_t signals_{};
  sigset_t before_{};
};

// Destructors close files, and a cancellation that struck there would end the program.
class NotCancellable {
 public:
  NotCancellable() { pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &before_); }
  NotCancellable(const NotCancellable&) = delete;
  NotCancellable& operator=(const NotCancellable&) = delete;
  ~NotCancellable() { pthread_setcancelstate(before_, nullptr); }

 private:
  int before_ = PTHREAD_CANCEL_ENABLE;
};

int fail(int error, const char* reason) {
  std::snprintf(last_error, sizeof last_error, "%s", reason);
  return -error;
}

template <typename Work>
int guarded(Work work) {
  const NotCancellable not_cancellable;
  const int saved_errno = errno;
  int result = 0;
  try {
    const QuietWrites quiet;
    work();
  } catch (const Error& error) {
    result = fail(error.code(), error.what());
  } catch (const std::bad_alloc&) {
    result = fail(ENOMEM, "out of memory");
  } catch (const std::exception& error) {
    result = fail(EIO, error.what());
  }
  errno = saved_errno;
  return result;
}

const formats::Export& check_arguments(const char* format, const char* path) {
  if (path == nullptr || *path == '\0') throw Error("the path is empty", EINVAL);
  if (const formats::Export* found = format != nullptr ? formats::find_export(format) : nullptr)
    return *found;
  std::vector<std::string_view> names;
  for (const formats::Export& each : formats::exports()) names.push_back(each.name);
  throw Error(fmt::format("'{}' is not a format. Use one of: {}", format != nullptr ? format : "",
                          fmt::join(names, ", ")),
              EINVAL);
}

template <typename Item>
const Item* item_at(const std::vector<Item>& items, std::size_t index) {
  return index < items.size() ? &items[index] : nullptr;
}

}  // namespace
}  // namespace arcprof::library

using namespace arcprof::library;

int arcprof_export(const char* format, const char* path) {
  return guarded([&] {
    const arcprof::formats::Export& chosen = check_arguments(format, path);
    if (const Source source; !source.is_empty()) source.write(chosen, path);
  });
}

const char* arcprof_export_error() { return last_error; }

arcprof_profile_* arcprof_open_(const char* const* paths, size_t count) {
  arcprof_profile_* profile = nullptr;
  guarded([&] {
    auto source =
        paths == nullptr
            ? std::make_unique<Source>()
            : std::make_unique<Source>(std::vector<std::filesystem::path>(paths, paths + count));
    if (paths == nullptr && source->is_empty())
      throw arcprof::Error("this process is not profiled");
    profile = new arcprof_profile_(std::move(source));
  });
  return profile;
}

void arcprof_close_(arcprof_profile_* profile) {
  guarded([profile] { delete profile; });
}

const arcprof_function* arcprof_function_(const arcprof_profile_* profile, size_t index) {
  return profile != nullptr ? item_at(profile->figures.functions, index) : nullptr;
}

const arcprof_arc* arcprof_arc_(const arcprof_profile_* profile, size_t index) {
  return profile != nullptr ? item_at(profile->figures.arcs, index) : nullptr;
}

const char* arcprof_warning_(const arcprof_profile_* profile, size_t index) {
  const std::string* warning =
      profile != nullptr ? item_at(profile->figures.results.warnings, index) : nullptr;
  return warning != nullptr ? warning->c_str() : nullptr;
}

int arcprof_write_(const arcprof_profile_* profile, const char* format, const char* path) {
  if (profile == nullptr) return -EINVAL;  // the last error still says why
  return guarded([&] { profile->source->write(check_arguments(format, path), path); });
}
