/* A fast timer's handler makes calls below whichever context is being made or changed. */
#include <signal.h>
#include <stdio.h>
#include <sys/time.h>

#include "contexts.h"

static volatile sig_atomic_t ticks;
static const struct itimerval soon = {.it_value = {.tv_usec = 20}};

static void on_tick(int signal) {
  levels[LEVELS - 3]();

  if (++ticks < 20000 && signal == SIGALRM) setitimer(ITIMER_REAL, &soon, NULL);
}

int main(void) {
  sigaction(SIGALRM, &(struct sigaction){.sa_handler = on_tick}, NULL);
  setitimer(ITIMER_REAL, &soon, NULL);
  for (int round = 0; round < 100; round++) fan_out();
  signal(SIGALRM, SIG_IGN);
  printf("%d\n", ticks);
  return 0;
}
