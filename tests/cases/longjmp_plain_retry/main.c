#include <stdio.h>

#define NOINLINE __attribute__((noinline))
static volatile long sink;
void plain_error(void);
int plain_protect(void (*job)(void));

NOINLINE void inner(void) {
  plain_error();
  sink++;
}
NOINLINE void job(void) {
  inner();
  sink++;
}

int main(void) {
  int errors = 0;
  for (int i = 0; i < 300; i++) errors += plain_protect(job);
  printf("%d\n", errors);
  return 0;
}
