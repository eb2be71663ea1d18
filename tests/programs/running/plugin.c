/* A library for namespaces.c. */
#include <pthread.h>
#include <stdlib.h>

__attribute__((noinline)) static long square(volatile long value) { return value * value; }

static int compare(const void* a, const void* b) { return *(const int*)a - *(const int*)b; }

__attribute__((noinline)) static int smallest(void) {
  int pair[] = {2, 1};
  qsort(pair, 2, sizeof *pair, compare);
  return pair[0];
}

long sum_up(int count) {
  long sum = 0;
  for (int i = 0; i < count; ++i) sum += square(i);
  return sum;
}

/* The callback comes through libc, so the runtime must work out which frames are still open. */
int sort_pair(void) { return smallest() + 1; }

/* This library's libc hands out keys that the main program's libc has handed out too. */
int has_clean_key(void) {
  pthread_key_t key;
  return pthread_key_create(&key, NULL) == 0 && pthread_getspecific(key) == NULL;
}
