// Usage: short_threads THREADS
// One thread after another, each of which makes one call.
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

#include "leaf.h"

static void* work(void* unused) {
  leaf();
  return unused;
}

int main(int argc, char** argv) {
  if (argc != 2) return 2;
  int count = atoi(argv[1]);
  for (int i = 0; i < count; i++) {
    pthread_t thread;
    if (pthread_create(&thread, NULL, work, NULL) != 0) return 1;
    pthread_join(thread, NULL);
  }
  printf("calls %d\n", count);
  return 0;
}
