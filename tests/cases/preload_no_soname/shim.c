#define _GNU_SOURCE
#include <dlfcn.h>

#define NOINLINE __attribute__((noinline))
static volatile long sink;

NOINLINE long shim_bonus(void) {
  sink++;
  return 1000;
}

NOINLINE long a64l(const char* text) {
  static long (*next)(const char*);
  if (!next) next = (long (*)(const char*))dlsym(RTLD_NEXT, "a64l");
  long value = next(text) + shim_bonus();
  sink++;
  return value;
}
