#include "tools/profile/file/snapshot.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <system_error>
#include <utility>

#include "tools/profile/file/child_profiles.h"
#include "tools/profile/file/live_process.h"
#include "tools/profile/file/negative_deltas.h"
#include "tools/profile/file/records.h"
#include "tools/support/error.h"
#include "tools/support/limits.h"
#include "tools/support/mapped_file.h"

namespace arcprof::profile {
namespace {

constexpr int kMostTries = 500;
constexpr std::uint64_t kMostUnpublishedBytes = 64 << 10;  // that a slot may already refer to

// A process that was killed may have slept since long before it was last steered.
void extend_life(format::Header& header, const format::WindowTimes& times) {
  const format::ClockPair& latest = header.latest_clock[header.latest & 1];
  if (header.ending != format::Ending::kUnknown || times.changed <= latest.ticks) return;
  format::set_latest_clock(header, {times.changed, times.changed_ns});
  header.exit_tick = times.changed;
}

}  // namespace

void Snapshot::Unmap::operator()(char* start) const { munmap(start, size); }

Snapshot::Snapshot(const std::filesystem::path& file, bool with_timelines, Counters counters)
    : name_(file), with_timelines_(with_timelines) {
  for (int tries = 0; tries < kMostTries; ++tries) {
    if (read(counters)) return;
  }
  throw Error(fmt::format(
      "{} is started and stopped too often to be read from outside. Let its program call "
      "arcprof_snapshot(), or wait for its end.",
      name_));
}

Snapshot::Snapshot(const std::filesystem::path& file, const ChildProfile& child,
                   bool with_timelines)
    : name_(file), with_timelines_(with_timelines) {
  std::vector<std::uint64_t> words = join_parts(child);
  const format::FileView joined{reinterpret_cast<char*>(words.data()),
                                words.size() * sizeof words[0]};
  header_ = read_header({joined.start, joined.size}, name_);
  read_from(joined, Counters::kInWindow, /*is_whole_file=*/false);
}

void Snapshot::map(int descriptor, std::uint64_t size) {
  const int flags = MAP_PRIVATE | MAP_NORESERVE | (descriptor < 0 ? MAP_ANONYMOUS : 0);
  void* start = mmap(nullptr, size, PROT_READ | PROT_WRITE, flags, descriptor, 0);
  const int error = errno;
  if (descriptor >= 0) close(descriptor);
  if (start == MAP_FAILED)
    throw Error(fmt::format("cannot read {}: {}.", name_, std::generic_category().message(error)));
  memory_ = {static_cast<char*>(start), {size}};
}

void Snapshot::map_file(std::uint64_t size) {
  const int descriptor = open(name_.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  if (descriptor < 0)
    throw Error(fmt::format("cannot read {}: {}.", name_, std::generic_category().message(errno)));
  map(descriptor, size);
}

void Snapshot::copy(const format::FileView& live) {
  format::copy_records(live, bytes(), with_timelines_);
  if (header_.version == 1) return;  // its threads do not say how long they have waited
  const format::ClockPair now = read_clocks(header_);
  format::end_copy(live, bytes(), now, [&](const format::Thread& thread) {
    return unclaimed_wait_ns(header_, thread, now);
  });
  bytes().for_each<format::Thread>([&](format::Thread& thread) {
    if ((thread.flags & format::Thread::kEnded) == 0) refresh_name(header_, thread);
  });
}

void Snapshot::refresh_header() {
  const std::uint64_t promised = header_.end;
  header_ = read_header({bytes().start, bytes().size}, name_);
  header_.end = promised;
}

// False if the window has changed meanwhile.
bool Snapshot::read(Counters counters) {
  // A running process lengthens its file, so only a mapping made after this reaches `end`.
  header_ = read_header(MappedFile(name_).bytes(), name_);
  const MappedFile mapped(name_);
  return read_from({const_cast<char*>(mapped.bytes().data()), mapped.bytes().size()}, counters,
                   /*is_whole_file=*/true);
}

bool Snapshot::read_from(const format::FileView& original, Counters counters, bool is_whole_file) {
  const std::uint64_t least = header_.version == 1 ? format::kShortestHeader : sizeof header_;
  if (original.size < least) return false;
  const std::uint64_t size = std::clamp(std::min(header_.end, kLargestFile), least, original.size);

  live_ = is_being_written(header_, name_);
  if (live_) {
    map(-1, size);
    copy(original);
  } else if (is_whole_file) {
    map_file(size);
  } else {
    map(-1, size);
    std::copy_n(original.start, size, bytes().start);
  }
  format::settle_threads(bytes());

  const std::uint64_t state = header_.baseline;
  const format::BaselineReader reader(original, state);
  lost_window_ = reader.is_damaged();
  window_.reset();
  if (state != 0 && !lost_window_) window_ = {reader.times(), reader.is_paused()};
  if (window_ && counters == Counters::kInWindow) {
    format::subtract_baseline(bytes(), reader);
    settle_negative_deltas(bytes());
  }
  if (window_) extend_life(bytes().header(), window_->times);
  refresh_header();
  furthest_end_ =
      std::min(format::read_shared(original.header().end), kLargestFile) + kMostUnpublishedBytes;
  __atomic_thread_fence(__ATOMIC_ACQUIRE);
  return counters == Counters::kWholeRun ||
         format::read_shared(original.header().baseline) == state;
}

void Snapshot::subtract(Baseline& baseline) {
  std::size_t next = 0;
  format::for_each_counter(
      bytes(),
      [&](std::uint64_t& counter) {
        if (next == baseline.words.size()) baseline.words.push_back(0);
        std::uint64_t& word = baseline.words[next++];
        const std::uint64_t before = std::exchange(word, counter);
        counter -= before;
      },
      [](format::Edge& edge) { edge.slowest_ticks = 0; });
  settle_negative_deltas(bytes());
  const std::uint64_t start = header_.start_clock.ticks;
  const std::uint64_t since = std::max(std::exchange(baseline.tick, header_.exit_tick), start);
  const bool paused = window_ && window_->paused;
  window_ = {{since, paused ? header_.exit_tick : since, 0, paused ? 0 : since - start}, paused};
  refresh_header();
}

}  // namespace arcprof::profile
