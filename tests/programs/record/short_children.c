// Each child spends less than a sampling period in first().
#include <sys/wait.h>
#include <unistd.h>

#include "burn.h"

static volatile int sink;

__attribute__((noinline)) void first(void) {
  burn_ms(1);
  sink = 1;
}

__attribute__((noinline)) void second(void) {
  burn_ms(3);
  sink = 2;
}

int main(void) {
  for (int child = 0; child < 100; ++child) {
    if (fork() == 0) {
      first();
      second();
      _exit(0);
    }
    wait(NULL);
  }
  return 0;
}
