#include <stdio.h>

#define NOINLINE __attribute__((noinline))
static volatile long sink;

NOINLINE void bottom(void) { sink++; }

NOINLINE void descend(int n) {
  if (n > 1)
    descend(n - 1);
  else
    bottom();
  sink++;
}

int main(void) {
  static volatile int depth = 100000;
  descend(depth);
  bottom();
  printf("%ld\n", sink);
  return 0;
}
