// Reads one file's threads, contexts and calls. Each `read` returns whether the record made sense.
#pragma once

#include <set>
#include <tuple>
#include <utility>
#include <vector>

#include "tools/profile/file/timebase.h"
#include "tools/profile/load/code_reader.h"

namespace arcprof::profile {

class TreeReader {
 public:
  // The threads, which must be settled (internal/snapshot.h), go to the profile's last process.
  TreeReader(const format::Header& header, const Timebase& time, const CodeReader& code,
             Profile& profile, Resolver& resolver, RecordIndex& index)
      : header_(header),
        time_(time),
        code_(code),
        profile_(profile),
        resolver_(resolver),
        index_(index),
        first_thread_(profile.threads.size()),
        first_context_(profile.contexts.size()),
        first_edge_(profile.edges.size()) {}

  bool read(const format::Thread& raw, RawRecord& record);
  bool read(const format::Node& raw, RawRecord& record);
  bool read(const format::Slots& raw, RawRecord& record);
  bool read(const format::Edge& raw, RawRecord& record);
  bool read(const format::Probe& raw, RawRecord& record);
  bool read_part_of_wait(const format::Sample& raw);

  // Follows what refers forward. Records from byte `unread` to byte `unwritten` may exist, but were
  // not read. Returns the number of damaged records.
  std::size_t finish(std::uint64_t unread, std::uint64_t unwritten);

  // After finish(): the context that `caller` enters by untimed calls of `function`, or kNone.
  [[nodiscard]] ContextId untimed_callee(ContextId caller, FunctionId function) const;

 private:
  struct ThreadRecord {
    format::Thread raw;
    Cursor bytes;  // to read it again
    double accounted_ns = 0;
  };

  bool drop(const RawRecord& record);
  bool add_untimed_calls(Id timed, std::uint64_t calls);
  void forget_doubtful_slowest_calls();
  bool find_run_length();
  void find_open_frame(ThreadId thread, const format::Thread& raw);

  const format::Header& header_;
  const Timebase& time_;
  const CodeReader& code_;
  Profile& profile_;
  Resolver& resolver_;
  RecordIndex& index_;
  std::size_t first_thread_;
  std::size_t first_context_;
  std::size_t first_edge_;

  std::vector<ThreadRecord> threads_;
  std::vector<Id> code_of_context_;
  std::set<FunctionId> slowest_unknown_;
  std::vector<std::pair<format::Ref, std::uint64_t>> slots_;  // edge and calls
  // The caller, function and callee of untimed calls; sorted at the end.
  std::vector<std::tuple<ContextId, FunctionId, ContextId>> untimed_callees_;
};

}  // namespace arcprof::profile
