// Two functions that each have one slow call in 100,000. That of `take` only waits for work.
#include <poll.h>
#include <stddef.h>
#include <unistd.h>

static volatile int sink;

__attribute__((noinline)) void put(int item) {
  if (item == 50000) usleep(50000);
  sink++;
}

__attribute__((noinline)) void take(int item) {
  if (item == 50000) poll(NULL, 0, 100);
  sink++;
}

int main(void) {
  for (int item = 0; item < 100000; item++) {
    put(item);
    take(item);
  }
  return 0;
}
