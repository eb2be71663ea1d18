#include <pthread.h>
#include <stdio.h>
#include <unistd.h>

#define NOINLINE __attribute__((noinline))
static volatile long sink;

NOINLINE void leaf(void) { sink++; }
NOINLINE void clean_up(void* unused) {
  leaf();
  sink++;
}
NOINLINE void wait_forever(void) {
  while (sink >= 0) pause();
}

NOINLINE void* worker(void* unused) {
  pthread_cleanup_push(clean_up, NULL);
  wait_forever();
  pthread_cleanup_pop(0);
  return unused;
}

int main(void) {
  int cancelled = 0;
  for (int i = 0; i < 100; i++) {
    pthread_t thread;
    void* result;
    pthread_create(&thread, NULL, worker, NULL);
    pthread_cancel(thread);
    pthread_join(thread, &result);
    cancelled += result == PTHREAD_CANCELED;
  }
  printf("%d\n", cancelled);
  return 0;
}
