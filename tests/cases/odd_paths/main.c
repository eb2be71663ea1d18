#include <stdio.h>

#define NOINLINE __attribute__((noinline))
static volatile long sink;

NOINLINE void größe$1(void) { sink++; }

int main(void) {
  for (int i = 0; i < 100; i++) größe$1();
  printf("%ld\n", sink);
  return 0;
}
