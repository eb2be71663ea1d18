#include <stdio.h>

#define NOINLINE __attribute__((noinline))
static volatile long sink;

NOINLINE void leaf(void) { sink++; }
NOINLINE void after(void) { asm volatile(""); }

__attribute__((target_clones("avx2", "default"))) void cloned(void) {
  leaf();
  sink++;
}

int main(void) {
  for (int i = 0; i < 300; i++) cloned();
  after();
  printf("%ld\n", sink);
  return 0;
}
