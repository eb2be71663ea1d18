#include <stdio.h>
#include <stdlib.h>

#define NOINLINE __attribute__((noinline))
static volatile long sink;
void lib_use(void);

__attribute__((constructor)) NOINLINE void before_main(void) {
  lib_use();
  sink++;
}
__attribute__((destructor)) NOINLINE void after_main(void) {
  lib_use();
  sink++;
}
NOINLINE void at_exit(void) {
  lib_use();
  sink++;
}

int main(void) {
  atexit(at_exit);
  lib_use();
  puts("main");
  return 0;
}
