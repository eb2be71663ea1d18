#include <stdio.h>

#define NOINLINE __attribute__((noinline))
static volatile long sink;
void expr(int n);

NOINLINE void token(void) { sink++; }
NOINLINE void factor(int n) {
  token();
  if (n > 1) expr(n - 1);
  sink++;
}
NOINLINE void term(int n) {
  factor(n);
  sink++;
}
NOINLINE void expr(int n) {
  term(n);
  sink++;
}

int main(void) {
  static volatile int depth = 20;
  for (int i = 0; i < 10; i++) expr(depth);
  for (int i = 0; i < 5; i++) term(depth);
  printf("%ld\n", sink);
  return 0;
}
