#include <stdio.h>

#define NOINLINE __attribute__((noinline))
static volatile long sink;
long pong(long n);

NOINLINE void finish(void) { sink++; }

NOINLINE long ping(long n) {
  sink++;
  return pong(n - 1);
}

NOINLINE long pong(long n) {
  sink++;
  if (n == 1) {
    finish();
    return sink;
  }
  return ping(n - 1);
}

int main(void) {
  static volatile long hops = 1200000; /* as real frames, more than an 8 MiB stack holds */
  long result = ping(hops);
  finish();
  printf("%ld\n", result);
  return 0;
}
