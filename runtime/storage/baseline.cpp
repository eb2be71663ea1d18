#include "runtime/storage/baseline.h"

#include <cerrno>
#include <ctime>

#include "runtime/base/clock.h"
#include "runtime/base/process_info.h"
#include "runtime/storage/snapshot_file.h"
#include "runtime/storage/thread_state.h"

namespace arcprof::runtime {
namespace {

using format::Bytes;
using format::Window;

// `arcprof control` holds the lock for about as long as a copy takes, unless it has been suspended.
constexpr int kMostWaitsForTool = 3000;
constexpr timespec kWaitForTool{0, 1'000'000};

template <typename Work>
int with_window_lock(Work work) {
  for (int waits = 0; waits < kMostWaitsForTool; ++waits) {
    {
      const Exclusive guard;
      const auto is_gone = [](std::uint32_t pid) { return sys(SYS_kill, pid, 0) == -ESRCH; };
      if (format::try_window_lock(*header, header->lineage[0].pid, is_gone)) {
        const int result = work(guard);
        format::release_window_lock(*header);
        return result;
      }
    }
    sys(SYS_nanosleep, &kWaitForTool, nullptr);
  }
  return -EBUSY;
}

std::uint64_t unclaimed_wait_ns(const format::Thread& thread) {
  const std::uint64_t now = monotonic_ns();
  const std::uint64_t used = thread_cpu_ns(thread.tid);
  return used != 0 ? format::excess(now - used, thread.off_cpu_ns) : format::kThreadGone;
}

// In private memory, with `room` more bytes after it.
class Copy {
 public:
  Copy() = default;
  Copy(const Copy&) = delete;
  Copy& operator=(const Copy&) = delete;
  ~Copy() {
    if (bytes.start != nullptr) sys(SYS_munmap, bytes.start, mapped_);
  }

  bool take(const Exclusive& guard, bool with_timelines, std::uint64_t room) {
    publish(guard);
    mapped_ = header->end + room;
    bytes = {static_cast<char*>(map_private(mapped_)), header->end};
    if (bytes.start == nullptr) return false;
    format::copy_records(live_bytes(), bytes, with_timelines);
    format::end_copy(live_bytes(), bytes, read_clock_pair(), unclaimed_wait_ns);
    if (tls.thread != &unattached) {  // its time since it called the runtime is not the program's
      auto& own = bytes.twin_of<format::Thread>(*tls.thread, live_bytes());
      own.overhead_ticks += format::excess(bytes.header().exit_tick, own.last_tick);
      own.last_tick = bytes.header().exit_tick;
    }
    return true;
  }

  Bytes bytes{nullptr, 0};

 private:
  std::uint64_t mapped_ = 0;
};

// A thread reads its own name only now and then.
void refresh_name(const Exclusive& /*guard*/, format::Thread& thread) {
  static Path name;
  Text<48> file;
  file.clear().add("/proc/self/task/").add_number(thread.tid).add("/comm");
  if ((thread.flags & Thread::kEnded) != 0 || !read_small_file(file.c_str(), name) ||
      name.size() > sizeof thread.name)
    return;
  copy_bytes(thread.name, name.c_str(), name.size());
  thread.name[name.size() - 1] = '\0';  // for the newline
}

const Window* current_window() {
  return live_bytes().at<Window>(format::window_offset(format::read_shared(header->window)));
}

}  // namespace

std::uint64_t paused_since() {
  const Window* window = current_window();
  return window != nullptr ? read_once(window->times.changed) : 0;
}

int change_window(format::Change change) {
  return with_window_lock([change](const Exclusive& guard) {
    if (!format::has_effect(change, header->window)) return 0;
    Copy copy;
    if (!copy.take(guard, /*with_timelines=*/false, 0)) return -ENOMEM;
    format::settle_threads(copy.bytes);
    const auto make_record = [&](std::uint64_t size) {
      auto* window = static_cast<Window*>(allocate_extra(guard, Window::kKind, size));
      publish(guard);
      return window;
    };
    return format::change_window(live_bytes(), copy.bytes, change, make_record) ? 0 : -ENOSPC;
  });
}

int write_snapshot(const char* path) {
  Copy copy;
  const int result = with_window_lock([&](const Exclusive& guard) {
    const Window* window = current_window();
    const std::uint64_t size = window != nullptr ? window->record.size : 0;
    if (!copy.take(guard, /*with_timelines=*/true, size)) return -ENOMEM;
    copy.bytes.for_each<format::Thread>(
        [&](format::Thread& thread) { refresh_name(guard, thread); });
    format::Header& copied = copy.bytes.header();
    copied.window_lock = 0;
    if (window == nullptr) return 0;
    copied.window = copy.bytes.size + (copied.window & format::kPaused);
    format::copy_words(copy.bytes.start + copy.bytes.size, window, size);
    copy.bytes.size += size;
    return 0;
  });
  return result != 0 ? result : save_file(path, copy.bytes);
}

}  // namespace arcprof::runtime
