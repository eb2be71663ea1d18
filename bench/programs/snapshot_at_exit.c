// Preloaded. Takes some snapshots as the program ends, and prints each one's seconds on stderr.
#include <arcprof/arcprof.h>
#include <stdio.h>
#include <time.h>

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

__attribute__((destructor)) static void take_snapshots(void) {
  for (int round = 0; round < 5; ++round) {
    char path[32];
    snprintf(path, sizeof path, "snapshot-%d.arcprof", round);
    const double start = now();
    if (arcprof_snapshot(path) == 0) fprintf(stderr, "%.6f\n", now() - start);
  }
}
