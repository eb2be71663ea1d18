// The process's life: the start of recording, forks and the end. Recording starts when the first
// instrumented module attaches, at the first call of mcount or of the C API, or from the preloaded
// library. Each process image, and so each forked child, writes a profile of its own.
#pragma once

namespace arcprof::runtime {

// The first call reads the settings and makes the profile; it calls libc, vector registers and all.
// Returns whether the process is recorded, which it is not yet while that call lasts.
bool ensure_started();

// Whether that call has ended, and said no.
bool stays_off();

// Marks a normal end. Later calls, from destructors or other threads, are still recorded.
void finish_recording();

// Call first in a forked child. Gives it a profile of its own, in which the frames that are open
// keep their places and have no calls.
void recover_from_fork();

}  // namespace arcprof::runtime
