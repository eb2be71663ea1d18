/* Uses up a small budget, and then ends in a function that it had first reached by another way. */
#include <unistd.h>

#include "../limits/contexts.h"

#define NOINLINE __attribute__((noinline))

NOINLINE void shared(int end) {
  if (end) _exit(0);
  visits++;
}

NOINLINE void closed(void) {
  shared(0);
  visits++;
}

NOINLINE void still_open(void) {
  shared(1);
  visits++;
}

int main(void) {
  fan_out();
  closed();
  still_open();
  return 1;
}
