#include <stdio.h>
#include <ucontext.h>

#define NOINLINE __attribute__((noinline))
static volatile long sink;
static ucontext_t scheduler, fiber[2];
static char stacks[2][1 << 17];

NOINLINE void leaf(void) { sink++; }
NOINLINE void yield(int id) {
  swapcontext(&fiber[id], &scheduler);
  sink++;
}
NOINLINE void resume(int id) {
  swapcontext(&scheduler, &fiber[id]);
  sink++;
}

NOINLINE void read_step(void) {
  yield(0);
  leaf();
  sink++;
}
NOINLINE void write_step(void) {
  yield(1);
  leaf();
  leaf();
  sink++;
}
NOINLINE void reader(void) {
  for (int i = 0; i < 100; i++) read_step();
  sink++;
}
NOINLINE void writer(void) {
  for (int i = 0; i < 100; i++) write_step();
  sink++;
}

int main(void) {
  for (int id = 0; id < 2; id++) {
    getcontext(&fiber[id]);
    fiber[id].uc_stack = (stack_t){.ss_sp = stacks[id], .ss_size = sizeof stacks[id]};
    fiber[id].uc_link = &scheduler;
    makecontext(&fiber[id], id ? writer : reader, 0);
  }
  for (int i = 0; i < 202; i++) resume(i % 2);
  printf("%ld\n", sink);
  return 0;
}
