#include <unistd.h>

#ifndef STEP
#define STEP old_step
#endif
#ifndef STEPS
#define STEPS 100
#endif

static volatile int sink;

__attribute__((noinline)) static void STEP(void) { sink++; }

__attribute__((noinline)) static void nap(int ms) {
  usleep(ms * 1000);
  sink++;
}

void library(int nap_ms) {
  for (int count = 0; count < STEPS; count++) STEP();
  nap(nap_ms);
}
