/* Prints the longest time, in nanoseconds, that a batch of calls took. No one call took longer. */
#include <stdio.h>
#include <time.h>

static volatile long sink;

__attribute__((noinline)) void leaf(void) {
  for (int i = 0; i < 100; i++) sink++;
}

static long now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec * 1000000000 + time.tv_nsec;
}

int main(void) {
  long longest = 0;
  for (int batch = 0; batch < 5000; batch++) {
    long start = now();
    for (int i = 0; i < 1000; i++) leaf();
    long took = now() - start;
    if (took > longest) longest = took;
  }
  printf("%ld\n", longest);
  return 0;
}
