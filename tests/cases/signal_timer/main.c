#include <signal.h>
#include <stdio.h>
#include <sys/time.h>

#define NOINLINE __attribute__((noinline))
static volatile long sink;
enum { TICKS = 2000 };
static volatile sig_atomic_t ticks;
static const struct itimerval soon = {.it_value = {.tv_usec = 40}};

NOINLINE void leaf(void) { sink++; }
NOINLINE void work(void) {
  leaf();
  sink++;
}
NOINLINE void idle(void) { sink++; }

/* The timer is one-shot and re-armed here, so exactly TICKS signals arrive. */
NOINLINE void on_tick(int sig) {
  leaf();
  if (++ticks < TICKS) setitimer(ITIMER_REAL, &soon, NULL);
  sink += sig;
}

NOINLINE void busy(void) {
  for (int i = 0; i < 300000; i++) work();
  while (ticks < TICKS) idle();
}

int main(void) {
  struct sigaction action = {.sa_handler = on_tick};
  sigaction(SIGALRM, &action, NULL);
  setitimer(ITIMER_REAL, &soon, NULL);
  busy();
  printf("%d\n", ticks);
  return 0;
}
