/* Valid as C and as C++. */
#include <stdio.h>

#define NOINLINE __attribute__((noinline))
static volatile long sink;

#ifdef __cplusplus
extern "C" {
#endif

NOINLINE void leaf(void) { sink = sink + 1; }

NOINLINE void branch(void) {
  leaf();
  leaf();
  sink = sink + 1;
}

#ifdef __cplusplus
}
#endif

int main(void) {
  for (int i = 0; i < 1000; i++) branch();
  printf("%ld\n", sink);
  return 0;
}
