/* Functions with the same code, which a linker may fold into one, and one that it may drop. */
#include <stdio.h>

static volatile long sink;

__attribute__((noinline)) void castor(void) { sink = sink + 1; }
__attribute__((noinline)) void pollux(void) { sink = sink + 1; }
void never_called(void) { sink = 0; }

int main(void) {
  for (int i = 0; i < 3000; i++) castor();
  for (int i = 0; i < 5000; i++) pollux();
  printf("%ld\n", sink);
  return 0;
}
