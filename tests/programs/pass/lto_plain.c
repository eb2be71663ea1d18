/* Built without the plugin. With twice() inlined, sum() is a leaf and keeps its array below the
   stack pointer, where a hook's call would overwrite it. */
#include <stdio.h>

long twice(long n);

__attribute__((noinline)) long sum(long n) {
  volatile long terms[8];
  for (int i = 0; i < 8; i++) terms[i] = i;
  long total = twice(n);
  for (int i = 0; i < 8; i++) total += terms[i];
  return total;
}

int main(void) {
  long total = 0;
  for (long i = 0; i < 100; i++) total += sum(i);
  printf("%ld\n", total);
  return 0;
}
