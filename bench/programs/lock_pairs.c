// Prints the CPU time, in ns, of taking and releasing a free mutex in a program with two threads.
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

static pthread_mutex_t locks[16];

static double cpu_ns(void) {
  struct timespec now;
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

static void* measure(void* text) {
  const long pairs = atol(text);
  const double start = cpu_ns();
  for (long pair = 0; pair < pairs; ++pair) {
    pthread_mutex_lock(&locks[pair % 16]);
    pthread_mutex_unlock(&locks[pair % 16]);
  }
  printf("%.1f\n", (cpu_ns() - start) / (double)pairs);
  return NULL;
}

int main(int count, char** arguments) {
  pthread_t thread;
  if (count != 2 || pthread_create(&thread, NULL, measure, arguments[1]) != 0) return 2;
  return pthread_join(thread, NULL);
}
