// A library that is never instrumented. INNER renames its hot function, to make a second library.
#include <fcntl.h>
#include <unistd.h>

#include "stopwatch.h"

#ifndef INNER
#define INNER vendor_inner
#endif

static FRAME void INNER(int ms) { BURN_MS(ms); }

static FRAME void vendor_middle(int ms) {
  volatile char scratch[600];
  scratch[0] = 0;
  INNER(ms + scratch[0]);
}

FRAME void vendor_compute(int ms) { vendor_middle(ms); }

FRAME void vendor_visit(void (*callback)(void)) {
  INNER(60);
  callback();
}

FRAME void vendor_fetch(int ms) {
  if (ms != 0) usleep(ms * 1000);
}

// Nearly all of its time is in the kernel.
FRAME void vendor_read(int ms) {
  static char buffer[1 << 20];
  const int zero = open("/dev/zero", O_RDONLY);
  const long long until = cpu_ns() + ms * 1000000LL;
  while (cpu_ns() < until && read(zero, buffer, sizeof buffer) > 0) {
  }
  close(zero);
}
