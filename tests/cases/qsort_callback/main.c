#include <stdio.h>
#include <stdlib.h>

#define NOINLINE __attribute__((noinline))
static volatile long sink;

NOINLINE int key(const void* item) {
  sink++;
  return *(const int*)item;
}
NOINLINE int compare(const void* a, const void* b) { return key(a) - key(b); }

NOINLINE int smaller(int a, int b) {
  int items[2] = {a, b};
  qsort(items, 2, sizeof items[0], compare);
  return items[0];
}

int main(void) {
  int total = 0;
  for (int i = 0; i < 500; i++) total += smaller(i, 499 - i);
  printf("%d %ld\n", total, sink);
  return 0;
}
