/* Spends a known amount of the thread's CPU time in the function that uses it. */
#include <time.h>

#define APART __attribute__((noinline))
/* After a call, so that it is no tail call. */
#define STAY() __asm__ __volatile__("" ::: "memory")

static inline __attribute__((always_inline)) long clock_us(clockid_t clock) {
  struct timespec now;
  clock_gettime(clock, &now);
  return now.tv_sec * 1000000 + now.tv_nsec / 1000;
}

static inline __attribute__((always_inline)) long cpu_us(void) {
  return clock_us(CLOCK_THREAD_CPUTIME_ID);
}

/* Reading the CPU clock lets the kernel switch threads between its ticks, and on a busy machine a
 * thread can then miss them all. So each round watches the wall clock for the time that is left.
 * That cannot use too much, however the machine's speed changes. */
static inline __attribute__((always_inline)) void burn_us(long us) {
  const long start = cpu_us();
  for (long left = us; left > 0; left = us - (cpu_us() - start)) {
    const long end = clock_us(CLOCK_MONOTONIC) + left;
    const long turns = 100000;
    do {
      for (long turn = 0; turn < turns; ++turn) STAY();
    } while (clock_us(CLOCK_MONOTONIC) < end);
  }
}

static inline __attribute__((always_inline)) void burn_ms(long ms) { burn_us(ms * 1000); }
