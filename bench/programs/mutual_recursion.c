// Usage: mutual_recursion WALKS
// Fifty functions that call each other at random, as a parser's do: few paths are met twice.
#include <stdio.h>
#include <stdlib.h>

#include "leaf.h"

enum { kFunctions = 50, kDepth = 20 };

static void (*const rules[kFunctions])(int depth);
static unsigned seed = 1;
static long calls;

#define DEFINE(n)                                                \
  NOINLINE static void rule_##n(int depth) {                     \
    seed = seed * 1103515245 + 12345;                            \
    if (depth != 0) rules[(seed >> 16) % kFunctions](depth - 1); \
    leaf();                                                      \
    ++calls;                                                     \
  }
#define NAME(n) rule_##n,
#define TEN(f, n) f(n##0) f(n##1) f(n##2) f(n##3) f(n##4) f(n##5) f(n##6) f(n##7) f(n##8) f(n##9)
#define ALL(f) TEN(f, 0) TEN(f, 1) TEN(f, 2) TEN(f, 3) TEN(f, 4)

ALL(DEFINE)
static void (*const rules[kFunctions])(int depth) = {ALL(NAME)};

int main(int argc, char** argv) {
  if (argc != 2) return 2;
  for (int walks = atoi(argv[1]); walks > 0; walks--) rules[0](kDepth);
  printf("calls %ld\n", calls);
  return 0;
}
