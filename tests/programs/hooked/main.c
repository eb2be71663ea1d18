#include <pthread.h>
#include <signal.h>
#include <stdio.h>

#include "hooked.h"

static volatile long sink;
static volatile Action by_address = library_leaf;

KEEP static void leaf(void) { sink++; }

// Both sides call both leaves, so a frame that has returned cannot pass for the caller.
KEEP static void back(void) {
  leaf();
  library_leaf();
}

KEEP static void on_signal(int number) {
  (void)number;
  leaf();
}

KEEP static void* worker(void* unused) {
  for (int round = 0; round < kRounds; round++) {
    leaf();
    sink += library_wide(round, 2, 3, 4, 5, 6, 7, 8, 9);
    by_address();
    library_work(back);
    relay(back);
  }
  return unused;
}

int main(void) {
  pthread_t threads[kThreads];
  for (int index = 0; index < kThreads; index++)
    pthread_create(&threads[index], NULL, worker, NULL);
  for (int index = 0; index < kThreads; index++) pthread_join(threads[index], NULL);
  struct sigaction profiling;
  sigaction(SIGPROF, NULL, &profiling);
  signal(SIGUSR1, on_signal);
  back();
  raise(SIGUSR1);
  puts(profiling.sa_handler == SIG_DFL ? "done" : "SIGPROF is taken");
  return 0;
}
