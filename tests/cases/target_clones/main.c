#include <stdio.h>

#define NOINLINE __attribute__((noinline))
static volatile long sink;

NOINLINE void leaf(void) { sink++; }
NOINLINE void after(void) { asm volatile(""); }

#ifndef __aarch64__
#define CLONED __attribute__((target_clones("avx2", "default")))
#elif __clang_major__ >= 19
#define CLONED __attribute__((target_clones("sve", "default")))
#else
#define CLONED NOINLINE
#endif

CLONED void cloned(void) {
  leaf();
  sink++;
}

int main(void) {
  for (int i = 0; i < 300; i++) cloned();
  after();
  printf("%ld\n", sink);
  return 0;
}
