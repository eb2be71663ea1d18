#include <stdio.h>

#include "ops.h"

#define NOINLINE __attribute__((noinline))
static volatile long sink;

NOINLINE struct state op_stop(long left, long sum) { return (struct state){left, sum}; }
NOINLINE struct state op_here(long left, long sum) {
  if (sink < 0) return op_stop(-1, -1);
  return op_other(left, sum + 1);
}
NOINLINE void after(void) { sink++; }

op table[2] = {op_here, op_stop};

int main(void) {
  struct state end = table[0](100000, 0);
  after();
  printf("%ld %ld\n", end.left, end.sum);
  return 0;
}
