#include <stdio.h>

#define NOINLINE __attribute__((noinline))
static volatile long sink;
void plain_throw(void);
int plain_try(void (*job)(void));

NOINLINE void after(void) { sink++; }
NOINLINE void job(void) {
  plain_throw();
  sink++;
}

int main(void) {
  int caught = 0;
  for (int i = 0; i < 300; i++) {
    caught += plain_try(job);
    after();
  }
  printf("%d\n", caught);
  return 0;
}
