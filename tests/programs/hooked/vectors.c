// The first hook starts the runtime, while arguments lie in vector registers and errno matters.
#include <errno.h>
#include <stdio.h>

typedef double Four __attribute__((vector_size(32)));

__attribute__((noinline, target("avx"))) double sum(Four a, Four b, double c) {
  const Four both = a + b;
  return both[0] + both[1] + both[2] + both[3] + c;
}

static volatile double one = 1;

__attribute__((no_instrument_function, target("avx"))) int main(void) {
  errno = EDOM;
  const double total = sum((Four){one, 2, 4, 8}, (Four){16, 32, 64, 128}, 256);
  printf("%g %d\n", total, errno == EDOM);
  return 0;
}
