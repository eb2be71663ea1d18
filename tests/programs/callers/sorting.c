/* Nearly all the time is spent below qsort, in a comparison function. */
#include <stdlib.h>

#define NOINLINE __attribute__((noinline))

static volatile int sink;

NOINLINE static int key(int value) {
  for (int turn = 0; turn < 200; turn++) sink += turn;
  return value;
}

static int compare(const void* a, const void* b) {
  return key(*(const int*)a) - key(*(const int*)b);
}

NOINLINE static void sort_values(void) {
  static int values[20000];
  for (int index = 0; index < 20000; index++) values[index] = index * 7919 % 20000;
  qsort(values, 20000, sizeof *values, compare);
}

/* It comes back to itself through qsort, so recursion folds the two calls into one context. */
static int again(const void* a, const void* b) {
  if (a == NULL) {
    char pair[2] = {0};
    qsort(pair, 2, 1, again);
  } else {
    for (int turn = 0; turn < 50000000; turn++) sink += turn;
  }
  return sink + (a == b);
}

int main(void) {
  int (*volatile start)(const void*, const void*) = again;
  sort_values();
  start(NULL, NULL);
  return 0;
}
