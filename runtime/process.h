// The process's life: the start of recording, forks and the end.
#pragma once

namespace arcprof::runtime {

// Call first in a forked child. Gives it a profile of its own, in which the frames that are open
// keep their places and have no calls.
void recover_from_fork();

}  // namespace arcprof::runtime
