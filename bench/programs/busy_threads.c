// Usage: busy_threads THREADS CALLS
// All threads are alive at once, and each makes CALLS calls of the same function.
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

#include "leaf.h"

static long calls;
static pthread_barrier_t together;

static void* work(void* unused) {
  pthread_barrier_wait(&together);
  for (long i = 0; i < calls; i++) leaf();
  pthread_barrier_wait(&together);
  return unused;
}

int main(int argc, char** argv) {
  if (argc != 3) return 2;
  int count = atoi(argv[1]);
  calls = atol(argv[2]);

  pthread_t threads[count];
  pthread_barrier_init(&together, NULL, count);
  for (int i = 0; i < count; i++) {
    if (pthread_create(&threads[i], NULL, work, NULL) != 0) return 1;
  }
  for (int i = 0; i < count; i++) pthread_join(threads[i], NULL);
  printf("calls %ld\n", count * calls);
  return 0;
}
