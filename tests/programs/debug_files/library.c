#include "mix.h"

static volatile unsigned long salt;

__attribute__((noinline)) static unsigned long inner(unsigned long value) {
  return mix(value ^ salt) + 1;
}

unsigned long exported(unsigned long value) { return inner(value) ^ 1; }
