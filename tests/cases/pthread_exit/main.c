#include <pthread.h>
#include <stdio.h>

#define NOINLINE __attribute__((noinline))
static _Thread_local volatile long sink;
static pthread_t main_thread;
static long total;

NOINLINE void leaf(void) { sink++; }
NOINLINE void tidy(void* unused) {
  (void)unused;
  leaf();
  sink++;
}
NOINLINE void quit(void) {
  if (++sink) pthread_exit((void*)7);
}
NOINLINE void nested(void) {
  quit();
  sink++;
}

NOINLINE void* worker(void* unused) {
  pthread_cleanup_push(tidy, NULL);
  nested();
  pthread_cleanup_pop(0);
  return unused;
}

NOINLINE void* survivor(void* unused) {
  pthread_join(main_thread, NULL);
  for (int i = 0; i < 30; i++) leaf();
  printf("%ld\n", total);
  return unused;
}

int main(void) {
  pthread_t thread;
  for (int i = 0; i < 20; i++) {
    void* result;
    pthread_create(&thread, NULL, worker, NULL);
    pthread_join(thread, &result);
    total += (long)result;
  }
  main_thread = pthread_self();
  pthread_create(&thread, NULL, survivor, NULL);
  pthread_exit(NULL);
}
