// Starting, stopping and resetting a recording. The part of the run that a report then covers is
// called the window.
//
// The hooks never stop counting, and nobody else writes their counters. So there is no race, and
// open frames keep their places. Instead a Baseline record keeps one word for each counter in the
// file, from which a reader works out the window's figure:
//
//   while running,  figure = counter - word
//   while paused,   figure = word
//
// So both a start and a stop set word = counter - word, and a reset while running sets word =
// counter. A counter that is newer than the baseline has the word 0. Words and figures may be below
// zero (tools/profile/file/negative_deltas.h).
//
// Two records take turns, so that a reader never meets one that is half written. A change fills the
// spare one, and then names it in the header with one store:
//
//   Header::baseline --> | Baseline | word | word | ... |
//                           spare --> | Baseline | the words before the last change |
#pragma once

#include <cstdint>

#include "arcprof/internal/arc_format.h"
#include "arcprof/internal/heap_format.h"
#include "arcprof/internal/latency_format.h"
#include "arcprof/internal/lock_format.h"
#include "arcprof/internal/snapshot.h"
#include "arcprof/internal/work_format.h"

namespace arcprof::format {

// Header::baseline is the record's offset, or 0 for an empty window, plus these.
inline constexpr std::uint64_t kPaused = 1;
inline constexpr std::uint64_t kBaselineGeneration = std::uint64_t{1} << 36;

inline constexpr std::uint64_t kNever = std::uint64_t{1} << 62;
// For Edge::slowest_ticks: a call that began before the window has hidden the slowest one in it.
inline constexpr std::uint64_t kSlowestUnknown = std::uint64_t{1} << 62;

struct WindowTimes {
  std::uint64_t began;       // the tick of the first start since a reset, or kNever
  std::uint64_t changed;     // of the last start, stop or reset
  std::uint64_t changed_ns;  // the same on the monotonic clock
  std::uint64_t elapsed;     // the word for the ticks since the start of the process
};

// Followed by its words, in the order of for_each_counter().
struct Baseline {
  static constexpr Kind kKind = Kind::kBaseline;
  Record record;
  std::uint64_t spare;  // the offset of the record to use next, or 0
  WindowTimes times;
  std::uint64_t words;
};

inline std::uint64_t baseline_offset(std::uint64_t state) {
  return state % kBaselineGeneration / kUnit * kUnit;
}

// Calls sum(counter) for each figure that adds up, and slowest(edge) for each that is a maximum.
// Records never move, so the order only ever grows at its end.
template <typename Sum, typename Slowest>
void for_each_counter(const FileView& bytes, Sum sum, Slowest slowest) {
  Header& header = bytes.header();
  sum(header.lost_calls);
  sum(header.perf_samples);
  sum(header.timer_samples);
  bytes.for_each_record(header.end, [&](Kind kind, std::uint64_t offset, std::uint32_t size) {
    if (Node* node = bytes.at<Node>(offset)) {
      sum(node->ticks);
      sum(node->intervals);
      sum(node->wait_ns);
    } else if (Edge* edge = bytes.at<Edge>(offset)) {
      sum(edge->calls);
      sum(edge->ticks);
      const Node* callee = bytes.find<Node>(edge->callee);
      if (callee != nullptr && (callee->record.flags & Node::kSystemSite) != 0) {
        sum(edge->wait_ns);
      } else {
        slowest(*edge);
      }
    } else if (Sample* sample = bytes.at<Sample>(offset)) {
      sum(sample->count);
      sum(sample->weight_ns);
    } else if (Thread* thread = bytes.at<Thread>(offset)) {
      sum(thread->overhead_ticks);
    } else if (HeapSite* site = bytes.at<HeapSite>(offset)) {
      sum(site->allocations);
      sum(site->bytes);
      sum(site->short_lived);
    } else if (LockUse* use = bytes.at<LockUse>(offset)) {
      for_each_counter_of(*use, sum);
    } else if (auto* table = bytes.at<ArcTable>(offset); table != nullptr && table->is_whole()) {
      for (std::uint64_t index = 0; index < table->size(); ++index)
        sum(table->counters()[index].calls);
    } else if (auto* durations = bytes.at<DurationTable>(offset)) {
      for (DurationCounter& counter : *durations) sum(counter.value);
    } else if (auto* work = bytes.at<WorkCounters>(offset); work != nullptr && work->is_whole()) {
      for (std::uint32_t index = 0; index < work->size; ++index) sum(work->counters()[index]);
    } else if (kind == Kind::kSlots) {
      auto* slots = reinterpret_cast<Slot*>(bytes.start + offset);
      for (std::uint32_t slot = 1; slot < size / sizeof(Slot); ++slot) sum(slots[slot].calls);
    }
  });
}

inline std::uint64_t count_words(const FileView& bytes) {
  std::uint64_t words = 0;
  for_each_counter(
      bytes, [&](std::uint64_t& /*counter*/) { ++words; }, [&](Edge& /*edge*/) { words += 2; });
  return words;
}

// Reads a baseline's words in order.
class BaselineReader {
 public:
  BaselineReader(const FileView& bytes, std::uint64_t state)
      : paused_((state & kPaused) != 0), times_{paused_ ? kNever : 0, 0, 0, 0} {
    const Baseline* baseline = bytes.at<Baseline>(baseline_offset(state));
    const std::uint64_t words = baseline != nullptr ? baseline->words : 0;
    if (baseline == nullptr || words > (baseline->record.size - sizeof(Baseline)) / 8) {
      damaged_ = baseline_offset(state) != 0;
      return;
    }
    times_ = {baseline->times.began, baseline->times.changed, baseline->times.changed_ns,
              baseline->times.elapsed};
    next_ = reinterpret_cast<const std::uint64_t*>(baseline + 1);
    left_ = words;
  }

  [[nodiscard]] bool is_damaged() const { return damaged_; }
  [[nodiscard]] bool is_paused() const { return paused_; }
  [[nodiscard]] const WindowTimes& times() const { return times_; }

  std::uint64_t take() { return left_ == 0 ? 0 : (--left_, *next_++); }

  // Leaves the window's figure in the counter.
  void apply(std::uint64_t& counter) {
    const std::uint64_t word = take();
    counter = paused_ ? word : counter - word;
  }

  void apply(Edge& edge) {
    if (edge.slowest_ticks != 0 && edge.slowest_at < times_.changed)
      edge.slowest_ticks = kSlowestUnknown;
    const std::uint64_t ticks = take();
    const std::uint64_t at = take();
    if (!paused_ && edge.slowest_ticks > ticks) return;
    edge.slowest_ticks = ticks;
    edge.slowest_at = at;
  }

 private:
  bool paused_;
  bool damaged_ = false;
  WindowTimes times_;
  const std::uint64_t* next_ = nullptr;
  std::uint64_t left_ = 0;
};

// A call's duration is added when it returns. One that began long before the window is its edge's
// slowest, so its start is known.
inline void trim_early_calls(const FileView& copy, const BaselineReader& baseline) {
  if (baseline.is_paused()) return;
  for_each_counter(
      copy, [](std::uint64_t& /*counter*/) {},
      [&](Edge& edge) {
        const std::uint64_t early = excess(baseline.times().changed, edge.slowest_at);
        edge.ticks -= early < edge.slowest_ticks ? early : edge.slowest_ticks;
      });
}

inline void subtract_baseline(const FileView& copy, BaselineReader baseline) {
  trim_early_calls(copy, baseline);
  for_each_counter(
      copy, [&](std::uint64_t& counter) { baseline.apply(counter); },
      [&](Edge& edge) { baseline.apply(edge); });
}

enum class Change : std::uint8_t { kStart, kStop, kReset };

inline bool has_effect(Change change, std::uint64_t state) {
  return change == Change::kReset || (change == Change::kStart) == ((state & kPaused) != 0);
}

// Fills `fresh`, which has room for count_words(), from a settled copy that it uses up.
inline void write_baseline(const FileView& copy, BaselineReader old, Change change,
                           Baseline& fresh) {
  const std::uint64_t now = copy.header().exit_tick;
  const std::uint64_t elapsed = excess(now, copy.header().start_clock.ticks);
  const bool reset = change == Change::kReset;
  if (reset && old.is_paused()) {
    fresh.times = {kNever, old.times().changed, old.times().changed_ns, 0};
    fresh.words = 0;
    return;
  }
  fresh.times = {reset || old.times().began == kNever ? now : old.times().began, now,
                 copy.header().latest_clock[copy.header().latest].monotonic_ns,
                 reset ? elapsed : excess(elapsed, old.times().elapsed)};
  if (!reset) trim_early_calls(copy, old);
  auto* first = reinterpret_cast<std::uint64_t*>(&fresh + 1);
  std::uint64_t* next = first;
  for_each_counter(
      copy, [&](std::uint64_t& counter) { *next++ = reset ? counter : counter - old.take(); },
      [&](Edge& edge) {
        old.apply(edge);
        *next++ = reset ? 0 : edge.slowest_ticks;
        *next++ = reset ? 0 : edge.slowest_at;
      });
  fresh.words = static_cast<std::uint64_t>(next - first);
}

// The caller holds Header::baseline_lock, and has just made and settled `copy`. make_record(size)
// returns a Baseline of at least that size, or null, and then so does this.
template <typename MakeRecord>
Baseline* change_window(const FileView& live, const FileView& copy, Change change,
                        MakeRecord make_record) {
  const std::uint64_t state = live.header().baseline;
  const Baseline* current = live.at<Baseline>(baseline_offset(state));
  Baseline* fresh = current != nullptr ? live.at<Baseline>(current->spare) : nullptr;
  const std::uint64_t size = sizeof(Baseline) + 8 * count_words(copy);
  if (fresh == nullptr || fresh->record.size < size) fresh = make_record(size + size / 2);
  if (fresh == nullptr) return nullptr;

  const BaselineReader old(live, state);
  write_baseline(copy, old, change, *fresh);
  fresh->spare = baseline_offset(state);
  const bool paused = change == Change::kStop || (change == Change::kReset && old.is_paused());
  if (!paused) {
    // A maximum cannot be subtracted. If a hook overwrites the 0, its call has just ended.
    for_each_counter(
        copy, [](std::uint64_t& /*counter*/) {},
        [&](Edge& edge) {
          std::uint64_t& slowest = live.twin_of(edge, copy).slowest_ticks;
          if (read_shared(slowest) != 0) __atomic_store_n(&slowest, 0, __ATOMIC_RELAXED);
        });
  }
  if (change == Change::kReset) {
    copy.for_each<Heap>([&](Heap& heap) {
      __atomic_fetch_add(&live.twin_of(heap, copy).resets, 1, __ATOMIC_SEQ_CST);
    });
  }
  const std::uint64_t generation = (state / kBaselineGeneration + 1) * kBaselineGeneration;
  __atomic_store_n(&live.header().baseline,
                   generation + live.offset_of(fresh) + (paused ? kPaused : 0), __ATOMIC_SEQ_CST);
  return fresh;
}

// Takes Header::baseline_lock for the process `pid`, if it is free or is_gone(its holder).
template <typename IsGone>
bool try_baseline_lock(Header& header, std::uint32_t pid, IsGone is_gone) {
  std::uint32_t holder = read_shared(header.baseline_lock);
  return (holder == 0 || is_gone(holder)) &&
         __atomic_compare_exchange_n(&header.baseline_lock, &holder, pid, false, __ATOMIC_ACQUIRE,
                                     __ATOMIC_RELAXED);
}

inline void release_baseline_lock(Header& header) {
  __atomic_store_n(&header.baseline_lock, 0, __ATOMIC_RELEASE);
}

}  // namespace arcprof::format
