// Usage: long_calls ROUNDS
// Times its own calls, all longer than 1 ms, and prints "CALLER CALLEE NANOSECONDS" for each kind.
// A caller of "*" stands for the function's total.
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#define NOINLINE __attribute__((noinline))

enum { kStepsPerUnit = 20000 };

static long by_light, by_heavy, in_recursion, in_mutual_recursion, in_mostly_waiting;
static volatile unsigned sink;

__attribute__((always_inline)) static inline long now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec * 1000000000L + time.tv_nsec;
}

#define TIMED(total, call)    \
  do {                        \
    long start = now();       \
    call;                     \
    (total) += now() - start; \
  } while (0)

// Short and hot, but long enough that the hooks, which the program's clock includes, hardly count.
NOINLINE static void step(void) {
  unsigned state = sink;
  for (int i = 0; i < 64; i++) state = (state ^ state >> 7) * 1664525U + 1013904223U;
  sink = state;
}

NOINLINE static void work(int units) {
  for (int i = 0; i < units * kStepsPerUnit; i++) step();
}

// Sharing out the time of `work` by calls, as gprof does, would give these two the reverse.
NOINLINE static void light_caller(void) {
  for (int i = 0; i < 4; i++) TIMED(by_light, work(1));
}

NOINLINE static void heavy_caller(void) { TIMED(by_heavy, work(16)); }

NOINLINE static void recurse(int depth) {
  if (depth > 0) recurse(depth - 1);
  work(1);
  sink++;
}

NOINLINE static void pong(int depth);

NOINLINE static void ping(int depth) {
  if (depth > 0) pong(depth - 1);
  work(1);
  sink++;
}

NOINLINE static void pong(int depth) {
  ping(depth);
  sink++;
}

NOINLINE static void mostly_waiting(void) {
  nanosleep(&(struct timespec){.tv_nsec = 10000000}, NULL);
  work(1);
  sink++;
}

int main(int argc, char** argv) {
  if (argc != 2) return 2;
  for (int round = atoi(argv[1]); round > 0; round--) {
    light_caller();
    heavy_caller();
    TIMED(in_recursion, recurse(5));
    TIMED(in_mutual_recursion, ping(3));
    TIMED(in_mostly_waiting, mostly_waiting());
  }
  printf("light_caller work %ld\n", by_light);
  printf("heavy_caller work %ld\n", by_heavy);
  printf("* recurse %ld\n", in_recursion);
  printf("main recurse %ld\n", in_recursion);
  printf("* ping %ld\n", in_mutual_recursion);
  printf("* mostly_waiting %ld\n", in_mostly_waiting);
  return 0;
}
