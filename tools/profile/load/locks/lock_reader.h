// Reads one file's lock profile, once its tree and its stacks are known. It gives the process its
// table of locks, and the tree the metric lock-blame.
#pragma once

#include <map>
#include <optional>
#include <vector>

#include "arcprof/internal/lock_format.h"
#include "arcprof/internal/snapshot.h"
#include "tools/profile/file/timebase.h"
#include "tools/profile/load/full_stacks.h"
#include "tools/profile/load/locks/lock_warnings.h"
#include "tools/profile/load/locks/variables.h"

namespace arcprof::profile {

class LockReader {
 public:
  LockReader(const format::FileView& file, const Timebase& time, const RecordIndex& index,
             Interner& interner, Resolver& resolver, FullStacks& stacks)
      : file_(file),
        time_(time),
        index_(index),
        interner_(interner),
        resolver_(resolver),
        stacks_(stacks) {}

  // Adds them to the profile's last process. Returns how many records made no sense.
  std::size_t read();

 private:
  struct Place {
    ContextId context;
    std::vector<SampledFrame> frames;  // up to the holder's; never empty
    SampledFrame at_release{};
  };
  struct Use {
    const Place* place;
    LockUser user;
    LockFigures figures;
  };

  std::optional<Id> path_at(format::Ref stack);
  std::optional<Place> read_place(const format::LockPlace& raw);
  const Place* place_at(format::Ref ref);  // null if it makes no sense
  [[nodiscard]] CodePlace name_of(const Place& place, LockKind kind) const;
  std::optional<LockName> name_of(const format::Lock& raw);
  std::optional<Use> read_use(const format::LockUse& raw, LockKind kind);
  std::optional<OpenLockWait> open_wait_in(const format::LockUse& raw);
  void settle_blame(std::vector<Use>& uses, Lock& lock);
  void add_blame(Counter counter, double ns);

  format::FileView file_;
  const Timebase& time_;
  const RecordIndex& index_;
  Interner& interner_;
  Resolver& resolver_;
  FullStacks& stacks_;
  MetricId blame_ = kNone;
  std::map<format::Ref, std::optional<Place>> places_;
  std::map<Id, Variables> variables_;  // by module
};

}  // namespace arcprof::profile
