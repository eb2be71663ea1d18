// Reads one file's threads, contexts and calls. Each `read` returns whether the record made sense.
#pragma once

#include <array>
#include <set>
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

  // Follows what refers forward. Records from byte `unread` to byte `unwritten` may exist, but were
  // not read. Returns the number of damaged records.
  std::size_t finish(std::uint64_t unread, std::uint64_t unwritten);

  // After finish(): the context that `caller` enters by untimed calls of `function`, or kNone.
  [[nodiscard]] Id untimed_callee(Id caller, Id function) const;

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
  void find_open_frame(Id thread, const format::Thread& raw);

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
  std::set<Id> slowest_unknown_;                              // functions
  std::vector<std::pair<format::Ref, std::uint64_t>> slots_;  // edge and calls
  std::vector<std::array<Id, 3>>
      untimed_callees_;  // caller, function and callee; sorted at the end
};

}  // namespace arcprof::profile
