/* Waits, takes the sampler's signal, and execs, each in a function that will be excluded. */
#include <signal.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

#define KEPT __attribute__((noinline))
static volatile sig_atomic_t signals;

static void on_signal(int number) { signals += number != 0; }

KEPT void out_sleep(void) { usleep(50000); }

KEPT void out_take_signal(void) {
  struct sigaction action = {.sa_handler = on_signal}, old;
  sigaction(SIGURG, &action, &old);
  for (const clock_t start = clock(); clock() - start < CLOCKS_PER_SEC / 20;) {
  }
  printf("%s, %d signals\n", old.sa_handler == SIG_DFL ? "default" : "taken", signals);
  fflush(stdout);
}

KEPT void out_exec(void) { execl("/bin/true", "true", (char*)NULL); }

KEPT void waiter(void) {
  out_sleep();
  signals = 0;
}

int main(void) {
  waiter();
  out_take_signal();
  out_exec();
  return 1;
}
