// A handler that is not instrumented calls the function that it interrupts. That function is
// recursive, so both count in one slot.
#include <signal.h>
#include <stdio.h>
#include <sys/time.h>

enum { kDepth = 200, kSignals = 300 };
static volatile sig_atomic_t signals;

__attribute__((noinline)) void descend(int depth) {
  if (depth > 1) descend(depth - 1);
  __asm__ volatile("");
}

__attribute__((no_profile_instrument_function)) static void on_alarm(int number) {
  (void)number;
  descend(1);
  signals++;
}

int main(void) {
  signal(SIGALRM, on_alarm);
  struct itimerval timer = {{0, 500}, {0, 500}};
  setitimer(ITIMER_REAL, &timer, NULL);
  long calls = 0;
  for (; signals < kSignals; calls += kDepth) descend(kDepth);
  signal(SIGALRM, SIG_IGN);
  printf("%ld\n", calls + signals);
  return 0;
}
