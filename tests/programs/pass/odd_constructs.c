/* Constructs that constrain where a hook may go, or which registers it may use. */
#include <alloca.h>
#include <stdio.h>

#define NOINLINE __attribute__((noinline))
static volatile long sink;

NOINLINE long computed_goto(long n) {
  static void* const next[] = {&&again, &&done};
  long sum = 0;
again:
  sum += n--;
  goto* next[n == 0];
done:
  return sum;
}

NOINLINE long assembly_goto(long n) {
  asm goto("testq %0, %0; jnz %l1" : : "r"(n) : "cc" : nonzero);
  return 0;
nonzero:
  return 1;
}

NOINLINE long dynamic_frame(long n) {
  _Alignas(64) volatile char aligned[64];
  volatile char* bytes = alloca(n);
  aligned[0] = bytes[n - 1] = 2;
  return aligned[0] + bytes[n - 1];
}

struct large {
  long words[8];
};

NOINLINE struct large by_value(struct large value) {
  value.words[7] += value.words[0];
  return value;
}

NOINLINE __attribute__((ms_abi)) long windows(long a, long b, long c, long d, long e) {
  return a + b + c + d + e;
}

NOINLINE __attribute__((preserve_most)) void keeps_most(long n) { sink += n; }

/* The pass calls functions of these names itself. */
NOINLINE static long write(long n) { return sink += n; }
static volatile long mmap = 1;

int main(void) {
  long sum = 0;
  for (long i = 1; i <= 100; i++) {
    sum += computed_goto(i) + assembly_goto(i) + dynamic_frame(i) + windows(i, i, i, i, mmap);
    sum += by_value((struct large){{i}}).words[7];
    keeps_most(i);
    write(i);
  }
  printf("%ld %ld\n", sum, sink);
  return 0;
}
