#include <stdio.h>

#define NOINLINE __attribute__((noinline))
static volatile long sink;

NOINLINE void enlist(void) { sink++; }

int main(void) {
  printf("%ld\n", sink);
  return 0;
}
