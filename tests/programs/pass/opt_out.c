/* Valid as C and as C++. Each test defines QUIET in its own way. */
#if __has_include(<quiet.h>)
#include <quiet.h>
#elif !defined(QUIET)
#define QUIET
#endif

#define NOINLINE __attribute__((noinline))
static volatile long sink;

#ifdef __cplusplus
extern "C" {
#endif

NOINLINE void leaf(void) { sink = sink + 1; }

NOINLINE QUIET void hidden(void) {
  leaf();
  sink = sink + 1;
}

#ifdef __cplusplus
}
#endif

int main(void) {
  for (int i = 0; i < 100; i++) hidden();
  return 0;
}
