/* Spends 0.1 s of CPU time in each of two threads, and calls no function that has a site hook. */
#include <pthread.h>
#include <time.h>

static volatile long sink;

static inline __attribute__((always_inline)) void spin(void) {
  for (const clock_t start = clock(); clock() - start < CLOCKS_PER_SEC / 10;) {
    for (int i = 0; i < 200000; i++) sink = sink + 1;
  }
}

__attribute__((noinline)) void spin_early(void) { spin(); }

static void* spin_aside(void* unused) {
  spin();
  return unused;
}

__attribute__((noinline)) void counted(void) { sink = 0; }

int main(void) {
  spin_early();
  pthread_t thread;
  pthread_create(&thread, NULL, spin_aside, NULL);
  pthread_join(thread, NULL);
  counted();
  return 0;
}
