#include <pthread.h>
#include <stdio.h>

#define NOINLINE __attribute__((noinline))
static _Thread_local volatile long sink;
static pthread_barrier_t start;

NOINLINE void leaf(void) { sink++; }
NOINLINE void work(void) {
  leaf();
  sink++;
}

NOINLINE void* worker(void* unused) {
  (void)unused;
  pthread_barrier_wait(&start);
  for (int i = 0; i < 250000; i++) work();
  return (void*)sink;
}

int main(void) {
  long total = 0;
  pthread_t threads[4];
  pthread_barrier_init(&start, NULL, 4);
  for (int i = 0; i < 4; i++) pthread_create(&threads[i], NULL, worker, NULL);
  for (int i = 0; i < 4; i++) {
    void* result;
    pthread_join(threads[i], &result);
    total += (long)result;
  }
  printf("%ld\n", total);
  return 0;
}
