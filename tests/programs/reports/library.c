// An instrumented library with a hot loop, a cycle, a callback and a namesake of the executable's.
#include "mix.h"

static volatile unsigned long sink;

__attribute__((noinline)) static void helper(void) { sink++; }

__attribute__((noinline)) void churn(long rounds) {
  unsigned long value = sink;
  for (long i = 0; i < rounds; i++) {
    value = mix(value + i);  // the line that calls mix
  }
  sink = value;
}

void odd(int depth);

__attribute__((noinline)) void even(int depth) {
  if (depth > 0) odd(depth - 1);
  sink++;
}

__attribute__((noinline)) void odd(int depth) {
  even(depth - 1);
  sink++;
}

void visit(void (*callback)(void), int times) {
  for (int i = 0; i < times; i++) callback();
  helper();
  sink++;
}
