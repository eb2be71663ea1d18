// A fast timer's handler returns at any point of a hook, which must still know its own caller.
#include <signal.h>
#include <stdio.h>
#include <sys/time.h>

#include "hooked.h"

static volatile sig_atomic_t ticks;
static const struct itimerval soon = {.it_value = {.tv_usec = 30}};

KEEP static void in_handler(void) { ticks++; }

KEEP static void on_tick(int number) {
  (void)number;
  in_handler();
  if (ticks < 3 * kRounds) setitimer(ITIMER_REAL, &soon, NULL);
}

KEEP static void back(void) { library_leaf(); }

int main(void) {
  sigaction(SIGALRM, &(struct sigaction){.sa_handler = on_tick}, NULL);
  setitimer(ITIMER_REAL, &soon, NULL);
  long rounds = 0;
  for (; ticks < 3 * kRounds; rounds++) relay(back);
  printf("%ld\n", rounds);
  return 0;
}
