// Each function runs on after a callee has returned, so its time could be taken for that callee's.
#include <string.h>
#include <unistd.h>

#include "../times/stopwatch.h"

static char buffer[1 << 16];

FRAME void brief(void) { __asm__ volatile(""); }

FRAME void inner(void) {
  brief();
  BURN_MS(100);
}

FRAME void outer(void) {
  inner();
  BURN_MS(200);
}

FRAME void in_library(void) {
  brief();
  const long long until = cpu_ns() + 100000000;
  while (cpu_ns() < until) {
    for (int round = 0; round < 100; round++) {
      memset(buffer, round, sizeof buffer);
      __asm__ volatile("" : : "r"(buffer) : "memory");
    }
  }
}

FRAME void nap(void) { usleep(100000); }

int main(void) {
  outer();
  in_library();
  nap();
  return 0;
}
