// A process's locks in a merged file, with one record for each user of each lock.
#pragma once

#include <vector>

#include "tools/profile/file/merged_records.h"
#include "tools/profile/model/locks.h"

namespace arcprof::analysis {

std::vector<profile::Fields> lock_fields(const profile::Locks& locks);

void take_lock_user(profile::RecordReader& in, profile::Locks& locks);

}  // namespace arcprof::analysis
