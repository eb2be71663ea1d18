#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

void* inner(void* unused);
void outer(void (*job)(void));

static void* spawn(void* unused) {
  if (vfork() == 0) {
    inner(NULL);
    _exit(0);
  }
  wait(NULL);
  return unused;
}

/* Enough threads that the profiler reuses the records of those that it takes for dead. */
static void job(void) {
  for (int i = 0; i <= 300; i++) {
    pthread_t thread;
    pthread_create(&thread, NULL, i == 0 ? spawn : inner, NULL);
    pthread_join(thread, NULL);
  }
}

int main(void) {
  timer_t timer;
  timer_create(CLOCK_MONOTONIC, &(struct sigevent){.sigev_notify = SIGEV_NONE}, &timer);
  outer(job);
  printf("%d\n", timer_delete(timer));
  return 0;
}
