// Usage: contexts DEPTH [FORKS]
// Each of ten functions on a level calls all ten of the next, which gives the leaf 10^DEPTH
// calling contexts. Then FORKS children, one after another, each make one more call;
// the seconds that they take go to stderr.
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "leaf.h"

// clang-format off
#define EACH_OF_TEN(apply, level) \
  apply(level, 0) apply(level, 1) apply(level, 2) apply(level, 3) apply(level, 4) \
  apply(level, 5) apply(level, 6) apply(level, 7) apply(level, 8) apply(level, 9)
#define CALL(level, index) step_##level##_##index();
#define STEP(level, index) \
  NOINLINE static void step_##level##_##index(void) { below_##level(); KEEP_FRAME(); }
#define LEVEL(level, body) \
  __attribute__((always_inline)) static inline void below_##level(void) { body } \
  EACH_OF_TEN(STEP, level)

#ifdef WITHOUT_LEAF  // which halves the contexts
LEVEL(1, )
#else
LEVEL(1, leaf();)
#endif
LEVEL(2, EACH_OF_TEN(CALL, 1))
LEVEL(3, EACH_OF_TEN(CALL, 2))
LEVEL(4, EACH_OF_TEN(CALL, 3))
LEVEL(5, EACH_OF_TEN(CALL, 4))
LEVEL(6, EACH_OF_TEN(CALL, 5))
LEVEL(7, EACH_OF_TEN(CALL, 6))

static void (*const kAtDepth[])(void) = {
    step_1_0, step_2_0, step_3_0, step_4_0, step_5_0, step_6_0, step_7_0};
// clang-format on

static double seconds(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec + time.tv_nsec * 1e-9;
}

int main(int argc, char** argv) {
  int depth = argc > 1 ? atoi(argv[1]) : -1;
  int forks = argc > 2 ? atoi(argv[2]) : 0;
  if (depth < 0 || depth >= (int)(sizeof kAtDepth / sizeof *kAtDepth)) return 2;

  kAtDepth[depth]();
  double start = seconds();
  for (int i = 0; i < forks; i++) {
    pid_t child = fork();
    if (child == 0) {
      leaf();
      _exit(0);
    }
    if (child < 0 || waitpid(child, NULL, 0) != child) return 1;
  }
  fprintf(stderr, "%f\n", seconds() - start);

  long calls = 1;
  for (int level = 0; level < depth; level++) calls *= 10;
  printf("calls %ld\n", calls + forks);
  return 0;
}
