#include <pthread.h>
#include <stdio.h>

#define NOINLINE __attribute__((noinline))
static _Thread_local volatile long sink;

NOINLINE void leaf(void) { sink++; }

NOINLINE void* worker(void* unused) {
  (void)unused;
  for (int i = 0; i < 5; i++) leaf();
  return (void*)sink;
}

int main(void) {
  long total = 0;
  pthread_attr_t attr;
  pthread_attr_init(&attr);
  pthread_attr_setstacksize(&attr, 64 << 10);
  for (int batch = 0; batch < 250; batch++) {
    pthread_t threads[8];
    for (int i = 0; i < 8; i++)
      if (pthread_create(&threads[i], &attr, worker, NULL)) return 1;
    for (int i = 0; i < 8; i++) {
      void* result;
      pthread_join(threads[i], &result);
      total += (long)result;
    }
  }
  printf("%ld\n", total);
  return 0;
}
