#include <stdio.h>

#define NOINLINE __attribute__((noinline))
static volatile long sink;

NOINLINE long twice(long x) {
  sink++;
  return 2 * x;
}

#ifdef __aarch64__
__attribute__((naked)) long raw_add(long a, long b) { __asm__("add x0, x0, x1\n\tret"); }
__attribute__((naked)) long raw_forward(long x, long (*to)(long)) { __asm__("br x1"); }
#else
__attribute__((naked)) long raw_add(long a, long b) { __asm__("lea (%rdi,%rsi), %rax\n\tret"); }
__attribute__((naked)) long raw_forward(long x, long (*to)(long)) { __asm__("jmp *%rsi"); }
#endif

NOINLINE long compute(long i) {
  long result = raw_forward(raw_add(i, 5), twice);
  sink++;
  return result;
}

int main(void) {
  long total = 0;
  for (long i = 0; i < 100; i++) total += compute(i);
  printf("%ld\n", total);
  return 0;
}
