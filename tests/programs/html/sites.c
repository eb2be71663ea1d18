// One line's calls only sleep, and another's only compute. Then it stops recording early.
#include <arcprof/arcprof.h>
#include <unistd.h>

static volatile long sink;

__attribute__((noinline)) void step(int sleeps) {
  if (sleeps) usleep(100000);
  for (long i = 0; !sleeps && i < 3000000; i++) sink += i;
  sink++;
}

__attribute__((noinline)) void driver(void) {
#pragma unroll
  for (int i = 0; i < 3; i++) {
    step(1);
    step(0);
  }
  sink++;
}

int main(void) {
  driver();
  arcprof_stop();
  return 0;
}
