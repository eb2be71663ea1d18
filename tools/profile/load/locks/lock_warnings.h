// Says what the lock profile of the process that was read last leaves out.
#pragma once

#include <cstdint>
#include <vector>

#include "tools/profile/model/profile.h"

namespace arcprof::profile {

// `flags` are those of format::Locking.
void warn_of_lock_flaws(Profile& profile, std::uint32_t flags);

// A wait for a lock that has not ended, as in a deadlock.
struct OpenLockWait {
  double since_ns;  // from the start of the process
  std::uint32_t tid;
  std::uint32_t owner;  // the thread that held the lock at that time; 0 if unknown
  LockName lock;
  CodePlace place;
};

void warn_of_open_waits(Profile& profile, std::vector<OpenLockWait> waits);

}  // namespace arcprof::profile
