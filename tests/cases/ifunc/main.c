#include <stdio.h>

#define NOINLINE __attribute__((noinline))
static volatile long sink;
long lib_run(void);

static NOINLINE void exe_fast(void) { sink += 2; }
static NOINLINE void exe_slow(void) { sink += 1; }
static NOINLINE int exe_prefers_fast(void) { return sink == 0; }

/* Runs while the loader is still relocating, before any constructor. */
__attribute__((used)) static void (*exe_resolve(void))(void) {
  return exe_prefers_fast() ? exe_fast : exe_slow;
}
void exe_add(void) __attribute__((ifunc("exe_resolve")));

int main(void) {
  for (int i = 0; i < 100; i++) exe_add();
  printf("%ld %ld\n", sink, lib_run());
  return 0;
}
