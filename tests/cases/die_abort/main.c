#include <stdio.h>
#include <stdlib.h>

#define NOINLINE __attribute__((noinline))
static volatile long sink;

NOINLINE void leaf(void) { sink++; }
NOINLINE void work(int n) {
  for (int i = 0; i < n; i++) leaf();
  sink++;
}

NOINLINE void die(void) {
  sink++;
  abort();
  sink++;
}

NOINLINE void doomed(void) {
  die();
  sink++;
}

int main(void) {
  work(1000);
  printf("%ld\n", sink);
  fflush(stdout);
  doomed();
  return 0;
}
