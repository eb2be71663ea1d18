/* Usage: killed_anywhere MICROSECONDS. A timer kills it then, most likely inside the profiler. */
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <time.h>

#include "../limits/contexts.h"

static void* grow(void* unused) {
  fan_out();
  return unused;
}

int main(int argc, char** argv) {
  timer_t timer;
  struct sigevent event = {.sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGKILL};
  if (argc < 2 || timer_create(CLOCK_MONOTONIC, &event, &timer) != 0) return 1;
  timer_settime(timer, 0, &(struct itimerspec){.it_value.tv_nsec = atol(argv[1]) * 1000}, NULL);
  for (pthread_t thread; pthread_create(&thread, NULL, grow, NULL) == 0;)
    pthread_join(thread, NULL);
  return 1;
}
