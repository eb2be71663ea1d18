/* Works for 60 ms with an alternate signal stack of the given number of KB. */
#include <signal.h>
#include <stdlib.h>
#include <time.h>

static char memory[1 << 20];

__attribute__((noinline)) static void work(void) {
  for (const clock_t start = clock(); clock() - start < CLOCKS_PER_SEC * 6 / 100;) {
    for (volatile int i = 0; i < 100000; ++i) {
    }
  }
}

int main(int argc, char** argv) {
  if (argc < 2) return 2;
  const stack_t stack = {.ss_sp = memory, .ss_size = strtoul(argv[1], NULL, 10) << 10};
  if (sigaltstack(&stack, NULL) != 0) return 1;
  work();
  return 0;
}
