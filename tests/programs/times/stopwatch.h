// The program's own clocks, which the tests hold the profile against.
#pragma once

#include <stdio.h>
#include <string.h>
#include <sys/syscall.h>
#include <time.h>

#include "../spin.h"

#define INLINE static inline __attribute__((always_inline))
// Keeps a frame of its own under its own name, whichever compiler builds it.
#ifdef __clang__
#define FRAME __attribute__((noinline, disable_tail_calls))
#else
#define FRAME __attribute__((noipa, optimize("no-optimize-sibling-calls")))
#endif

INLINE long long monotonic_ns(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec * 1000000000LL + now.tv_nsec;
}

// Without the C library, so that no sample falls outside the calling function. The second
// instruction keeps the pass from taking this for a call that may block.
INLINE long long cpu_ns(void) {
  struct timespec now = {0, 0};
  long number = SYS_clock_gettime;
  __asm__ volatile("syscall; nop"
                   : "+a"(number), "+m"(now)
                   : "D"(CLOCK_THREAD_CPUTIME_ID), "S"(&now)
                   : "rcx", "r11");
  return now.tv_sec * 1000000000LL + now.tv_nsec;
}

// Prints a name, when the statement began, its elapsed time and its time on the CPU.
#define MEASURE(name, statement)                                                  \
  do {                                                                            \
    const long long began = monotonic_ns();                                       \
    const long long cpu_before = cpu_ns();                                        \
    statement;                                                                    \
    const long long cpu_used = cpu_ns() - cpu_before;                             \
    printf("%s %lld %lld %lld\n", name, began, monotonic_ns() - began, cpu_used); \
  } while (0)

// Uses this much CPU time on the line that it stands on, however often the thread is preempted.
#define BURN_MS(ms)                                      \
  do {                                                   \
    const long long until = cpu_ns() + (ms) * 1000000LL; \
    while (cpu_ns() < until) SPIN(100000);               \
  } while (0)

// In main: plays the function that the first argument names.
#define SCENARIO(function)                           \
  if (argc > 1 && strcmp(argv[1], #function) == 0) { \
    MEASURE(#function, function());                  \
    return 0;                                        \
  }
