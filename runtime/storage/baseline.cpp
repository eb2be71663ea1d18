#include "runtime/storage/baseline.h"

#include <cerrno>
#include <ctime>

#include "runtime/base/clock.h"
#include "runtime/base/process_info.h"
#include "runtime/storage/snapshot_file.h"
#include "runtime/storage/thread_state.h"

namespace arcprof::runtime {
namespace {

using format::Baseline;
using format::FileView;

// `arcprof control` holds the lock for about as long as a copy takes, unless it has been suspended.
constexpr int kMostWaitsForTool = 3000;
constexpr timespec kWaitForTool{0, 1'000'000};

template <typename Work>
int with_baseline_lock(Work work) {
  for (int waits = 0; waits < kMostWaitsForTool; ++waits) {
    {
      const GlobalLock guard;
      const auto is_gone = [](std::uint32_t pid) { return sys(SYS_kill, pid, 0) == -ESRCH; };
      if (format::try_baseline_lock(*header, header->lineage[0].pid, is_gone)) {
        const int result = work(guard);
        format::release_baseline_lock(*header);
        return result;
      }
    }
    sys(SYS_nanosleep, &kWaitForTool, nullptr);
  }
  return -EBUSY;
}

std::uint64_t unclaimed_wait_ns(const format::Thread& thread) {
  const std::uint64_t now = format::steady_ns(*header, read_clock_pair());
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

  bool take(const GlobalLock& guard, bool with_timelines, std::uint64_t room) {
    publish(guard);
    mapped_ = header->end + room;
    bytes = {static_cast<char*>(map_private(mapped_)), header->end};
    if (bytes.start == nullptr) return false;
    format::copy_records(live_file(), bytes, with_timelines);
    format::end_copy(live_file(), bytes, read_clock_pair(), unclaimed_wait_ns);
    if (tls.thread != &unattached) {  // its time since it called the runtime is not the program's
      auto& own = bytes.twin_of<format::Thread>(*tls.thread, live_file());
      own.overhead_ticks += format::excess(bytes.header().exit_tick, own.last_tick);
      own.last_tick = bytes.header().exit_tick;
    }
    return true;
  }

  FileView bytes{nullptr, 0};

 private:
  std::uint64_t mapped_ = 0;
};

const Baseline* current_baseline() {
  return live_file().at<Baseline>(format::baseline_offset(format::read_shared(header->baseline)));
}

}  // namespace

const format::WindowTimes& window_times() {
  static constexpr format::WindowTimes kWholeRun{};
  const Baseline* baseline = current_baseline();
  return baseline != nullptr ? baseline->times : kWholeRun;
}

std::uint64_t paused_since() { return read_once(window_times().changed); }

int change_window(format::Change change) {
  return with_baseline_lock([change](const GlobalLock& guard) {
    if (!format::has_effect(change, header->baseline)) return 0;
    Copy copy;
    if (!copy.take(guard, /*with_timelines=*/false, 0)) return -ENOMEM;
    format::settle_threads(copy.bytes);
    const auto make_record = [&](std::uint64_t size) {
      auto* baseline = static_cast<Baseline*>(allocate_extra(guard, Baseline::kKind, size));
      publish(guard);
      return baseline;
    };
    return format::change_window(live_file(), copy.bytes, change, make_record) ? 0 : -ENOSPC;
  });
}

int write_snapshot(const char* path) {
  Copy copy;
  const int result = with_baseline_lock([&](const GlobalLock& guard) {
    const Baseline* baseline = current_baseline();
    const std::uint64_t size = baseline != nullptr ? baseline->record.size : 0;
    if (!copy.take(guard, /*with_timelines=*/true, size)) return -ENOMEM;
    copy.bytes.for_each<format::Thread>(read_thread_name);
    format::Header& copied = copy.bytes.header();
    copied.baseline_lock = 0;
    copied.child_area = copied.child_area_used = 0;
    if (baseline == nullptr) return 0;
    copied.baseline = copy.bytes.size + (copied.baseline & format::kPaused);
    format::copy_words(copy.bytes.start + copy.bytes.size, baseline, size);
    copy.bytes.size += size;
    return 0;
  });
  return result != 0 ? result : save_file(path, copy.bytes);
}

}  // namespace arcprof::runtime
