#include <stdio.h>

#define NOINLINE __attribute__((noinline))
static volatile long sink;
void lib_walk(void (*visit)(int), int n);

NOINLINE void leaf(int i) { sink += i; }
NOINLINE void visit(int i) {
  leaf(i);
  sink++;
}

int main(void) {
  for (int i = 0; i < 10; i++) lib_walk(visit, 100);
  printf("%ld\n", sink);
  return 0;
}
