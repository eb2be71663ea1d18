/* A fiber works on a stack that has no room for a signal frame. */
#include <stdio.h>
#include <sys/mman.h>
#include <time.h>
#include <ucontext.h>

static volatile long sink;

__attribute__((noinline)) void leaf(void) { sink++; }

__attribute__((noinline)) void body(void) {
  for (int i = 0; i < 100000; i++) leaf();
  sink++;
}

int main(void) {
  enum { PAGE = 4096, STACK = 1536 };
  char* guard = mmap(NULL, 2 * PAGE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  mprotect(guard + PAGE, PAGE, PROT_READ | PROT_WRITE);
  while (clock() < CLOCKS_PER_SEC / 10) {
    ucontext_t scheduler, fiber;
    getcontext(&fiber);
    fiber.uc_stack = (stack_t){.ss_sp = guard + PAGE, .ss_size = STACK};
    fiber.uc_link = &scheduler;
    makecontext(&fiber, body, 0);
    swapcontext(&scheduler, &fiber);
  }
  printf("%ld\n", sink);
  return 0;
}
