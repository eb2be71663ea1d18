// Prints how long it slept, in nanoseconds. Then it spends CPU time in uninstrumented code, two
// frames below one caller and one frame below another.
#include <stdio.h>
#include <time.h>

#define NOINLINE __attribute__((noinline))
#define PLAIN __attribute__((noinline, no_profile_instrument_function))
static volatile long sink;

PLAIN static long now(clockid_t clock) {
  struct timespec time;
  clock_gettime(clock, &time);
  return time.tv_sec * 1000000000 + time.tv_nsec;
}

PLAIN void plain_leaf(void) {
  for (int i = 0; i < 200000; i++) sink++;
}

PLAIN void plain_middle(void) {
  plain_leaf();
  sink++;
}

NOINLINE void nap(void) {
  nanosleep(&(struct timespec){0, 100000000}, NULL);
  sink++;
}

NOINLINE void far(void) {
  const long end = now(CLOCK_THREAD_CPUTIME_ID) + 150000000;
  while (now(CLOCK_THREAD_CPUTIME_ID) < end) plain_middle();
}

NOINLINE void near(void) {
  const long end = now(CLOCK_THREAD_CPUTIME_ID) + 150000000;
  while (now(CLOCK_THREAD_CPUTIME_ID) < end) plain_leaf();
}

int main(void) {
  const long start = now(CLOCK_MONOTONIC);
  nap();
  printf("%ld\n", now(CLOCK_MONOTONIC) - start);
  far();
  near();
  return 0;
}
