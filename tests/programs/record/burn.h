/* Spends a known amount of the thread's CPU time in the function that uses it. */
#include <time.h>

#define APART __attribute__((noinline))
/* After a call, so that it is no tail call. */
#define STAY() __asm__ __volatile__("" ::: "memory")

static inline __attribute__((always_inline)) long cpu_us(void) {
  struct timespec now;
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return now.tv_sec * 1000000 + now.tv_nsec / 1000;
}

static inline __attribute__((always_inline)) void burn_us(long us) {
  for (const long end = cpu_us() + us; cpu_us() < end;) {
    for (int turn = 0; turn < 100000; ++turn) STAY();
  }
}

static inline __attribute__((always_inline)) void burn_ms(long ms) { burn_us(ms * 1000); }
