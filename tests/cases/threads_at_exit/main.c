#include <pthread.h>
#include <sched.h>
#include <semaphore.h>
#include <stdio.h>
#include <unistd.h>

#define NOINLINE __attribute__((noinline))
static _Thread_local volatile long sink;
static sem_t settled;

NOINLINE void leaf(void) { sink++; }
NOINLINE void churn(void) {
  sched_yield();
  sink++;
}
NOINLINE void park(void) {
  sem_post(&settled);
  for (;;) pause();
}
NOINLINE void spin(void) {
  sem_post(&settled);
  for (;;) churn();
}

NOINLINE void* worker(void* restless) {
  for (int i = 0; i < 100; i++) leaf();
  if (restless)
    spin();
  else
    park();
  return NULL;
}

int main(void) {
  sem_init(&settled, 0, 0);
  for (long i = 0; i < 3; i++) {
    pthread_t thread;
    pthread_create(&thread, NULL, worker, (void*)(long)(i == 2));
  }
  for (int i = 0; i < 3; i++)
    while (sem_wait(&settled)) {
    }
  puts("leaving");
  return 0;
}
