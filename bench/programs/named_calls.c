// Makes very many short calls of one function, for ARCPROF_TIME to name.
#include <stdlib.h>

static volatile long sink;

__attribute__((noinline)) void step(long number) { sink += number; }

int main(int count, char** arguments) {
  const long calls = count > 1 ? strtol(arguments[1], NULL, 10) : 0;
  for (long number = 0; number < calls; ++number) step(number);
  return 0;
}
