#include <setjmp.h>
#include <stdio.h>

#define NOINLINE __attribute__((noinline))
static volatile long sink;
static jmp_buf landing;

NOINLINE void jumper(void) {
  if (++sink) longjmp(landing, 1);
}
NOINLINE void middle(void) {
  jumper();
  sink++;
}
NOINLINE void outer(void) {
  middle();
  sink++;
}

NOINLINE void landed(void) {
  volatile char pad[2048];
  pad[sink & 2047] = 1;
  sink += pad[sink & 2047];
}

NOINLINE void retry_loop(void) {
  for (volatile int i = 0; i < 2000; i++) {
    if (setjmp(landing) == 0)
      outer();
    else
      landed();
  }
}

int main(void) {
  retry_loop();
  landed();
  printf("%ld\n", sink);
  return 0;
}
