#include "library.h"

static volatile long sink;

__attribute__((noinline)) static void namesake() { sink = sink + 1; }

long tiny(long n) { return 3 * n; }

// It has no effects, as far as the optimiser knows before the hooks go in.
__attribute__((noinline)) long pure(long n) { return n * n; }

// Once this is inlined, its caller needs the private function by another name.
void wrapper() {
  namesake();
  sink = sink + 1;
}

__attribute__((noinline)) void thrower(long n) {
  if (n % 10 == 0) throw Failure();
}

// Only its exit hook needs a personality.
void relay(long n) {
  thrower(n);
  sink = sink + 1;
}

__attribute__((noinline, no_instrument_function)) void quiet() { sink = sink + 1; }
