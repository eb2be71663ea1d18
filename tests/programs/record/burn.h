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

/* Reading that clock lets the kernel switch threads between its ticks, and on a busy machine a
 * thread can then miss them all. So each round takes about half of what is left. */
static inline __attribute__((always_inline)) void burn_us(long us) {
  const long start = cpu_us();
  long done = 0;
  for (long used = 0; used < us; used = cpu_us() - start) {
    const long turns = 50000 + (used > 0 ? done / used * (us - used) / 2 : 0);
    for (long turn = 0; turn < turns; ++turn) STAY();
    done += turns;
  }
}

static inline __attribute__((always_inline)) void burn_ms(long ms) { burn_us(ms * 1000); }
