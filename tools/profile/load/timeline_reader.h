// Reads one file's rings of events, once its tree has been read.
#pragma once

#include <optional>
#include <vector>

#include "tools/profile/file/record_index.h"
#include "tools/profile/file/records.h"
#include "tools/profile/file/snapshot.h"
#include "tools/profile/file/timebase.h"
#include "tools/profile/load/slice_builder.h"
#include "tools/profile/model/mark.h"

namespace arcprof::profile {

class TimelineReader {
 public:
  // Those of `slowest` that a ring lacks are added to its calls.
  TimelineReader(const Snapshot& snapshot, const Timebase& time, const RecordIndex& index,
                 Profile& profile, const Mark& mark, std::vector<TimedCall> slowest);

  // Returns whether the record made sense.
  bool read(const format::Timeline& raw, RawRecord& record);

 private:
  [[nodiscard]] std::uint64_t ns_at(std::uint64_t tick) const;
  [[nodiscard]] std::uint64_t last_tick(format::Ref thread) const;
  void feed(const format::Event& event, ThreadId thread, SliceBuilder& slices) const;
  void add_enclosing_frames(ThreadId thread, SliceBuilder& slices) const;
  [[nodiscard]] ThreadId thread_of(const TimedCall& call) const {
    return profile_.contexts[call.callee].thread;
  }
  std::uint64_t cut_to_window(std::size_t first_call);

  const Snapshot& snapshot_;
  const Timebase& time_;
  const RecordIndex& index_;
  Profile& profile_;
  Mark mark_;
  std::vector<TimedCall> slowest_;          // in the order of their threads
  std::vector<std::uint64_t> timed_calls_;  // by thread, from the mark
  std::vector<bool> always_timed_;          // by context, from the mark
};

}  // namespace arcprof::profile
