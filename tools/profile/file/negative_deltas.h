// A window's word holds the time that was due to a thread's open node. If that node is left without
// a clock reading, the time goes to another instead, so the first ends up below zero and the second
// has time from outside the window. The two always lie in one span of untimed calls.
#pragma once

#include "arcprof/internal/snapshot.h"

namespace arcprof::profile {

// Takes each figure that is below zero off the largest of its span, and leaves none below zero.
void settle_negative_deltas(const format::FileView& bytes);

}  // namespace arcprof::profile
