// Short functions whose times have known proportions: each takes the same dependent steps, a
// different number of times. Runs for the given CPU seconds, and prints each one's steps.
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { kFunctions = 6, kCallsBetweenClockReadings = 512 };

static const int kSteps[kFunctions] = {200, 300, 500, 800, 1300, 2100};

#define STEPPER(n)                                               \
  __attribute__((noinline)) uint64_t steps_##n(uint64_t state) { \
    for (int step = 0; step < kSteps[n]; step++) {               \
      state = state * 6364136223846793005U + 1;                  \
      __asm__ volatile("" : "+r"(state));                        \
    }                                                            \
    return state;                                                \
  }

STEPPER(0)
STEPPER(1)
STEPPER(2)
STEPPER(3)
STEPPER(4)
STEPPER(5)

int main(int argc, char** argv) {
  uint64_t (*const functions[kFunctions])(uint64_t) = {steps_0, steps_1, steps_2,
                                                       steps_3, steps_4, steps_5};
  const double seconds = argc > 1 ? atof(argv[1]) : 1;
  uint64_t state = 1;
  uint64_t rounds = 0;
  for (; (double)clock() < seconds * CLOCKS_PER_SEC; rounds++) {
    for (int call = 0; call < kCallsBetweenClockReadings * kFunctions; call++)
      state = functions[call % kFunctions](state);
  }
  for (int index = 0; index < kFunctions; index++)
    printf("steps_%d %llu\n", index, (unsigned long long)rounds * kSteps[index]);
  return 0;
}
