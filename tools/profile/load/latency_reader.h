// Reads what one file knows of single calls (arcprof/internal/latency_format.h), once its tree has
// been read.
#pragma once

#include <map>
#include <set>
#include <utility>
#include <vector>

#include "arcprof/internal/latency_format.h"
#include "tools/profile/file/snapshot.h"
#include "tools/profile/file/timebase.h"
#include "tools/profile/load/code_reader.h"
#include "tools/profile/model/mark.h"

namespace arcprof::profile {

class LatencyReader {
 public:
  LatencyReader(const Snapshot& snapshot, const Timebase& time, const RecordIndex& index,
                const CodeReader& code, Profile& profile, const Mark& mark)
      : snapshot_(snapshot),
        time_(time),
        index_(index),
        code_(code),
        profile_(profile),
        mark_(mark) {}

  static bool reads(format::Kind kind);

  // Returns whether the record made sense.
  bool read(RawRecord& record);

  // Adds the latencies to the profile, and returns the slowest calls for the timeline.
  std::vector<TimedCall> finish() &&;

 private:
  bool read_table(RawRecord& record);
  bool read_counter(ThreadId thread, const format::DurationCounter& counter);
  bool read_slow_call(RawRecord& record);
  bool read_names(RawRecord& record);
  void add_edges();

  Latency& latency_of(ThreadId thread, FunctionId function);
  [[nodiscard]] double without_hooks(double ns) const;
  [[nodiscard]] FunctionId function_at(ContextId context) const;
  [[nodiscard]] CallPart part_in(format::Ref node) const;

  const Snapshot& snapshot_;
  const Timebase& time_;
  const RecordIndex& index_;
  const CodeReader& code_;
  Profile& profile_;
  Mark mark_;
  std::map<std::pair<ThreadId, FunctionId>, Latency> latencies_;
  std::set<ThreadId> out_of_room_;
  std::vector<TimedCall> slowest_;
};

}  // namespace arcprof::profile
