// Spends its time in the vDSO, whose image the profile then holds.
#include <time.h>

__attribute__((noinline)) void read_clocks(void) {
  struct timespec now;
  for (int round = 0; round < 100000; ++round) clock_gettime(CLOCK_MONOTONIC, &now);
}

int main(void) {
  while (clock() < CLOCKS_PER_SEC / 5) read_clocks();
}
