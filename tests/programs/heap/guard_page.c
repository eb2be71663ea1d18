// A fiber allocates through libc. Its stack lies within the thread's own, below a guard page.
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <ucontext.h>

enum { kPage = 4096, kStack = 16 * kPage };

static const char* volatile text = "abc";
static char* volatile copy;

__attribute__((noinline)) void body(void) {
  copy = strdup(text);
  free(copy);
}

int main(void) {
  _Alignas(kPage) char stacks[2][kStack];
  ucontext_t home;
  ucontext_t fiber;
  body();
  mprotect(stacks[1], kPage, PROT_NONE);
  getcontext(&fiber);
  fiber.uc_stack = (stack_t){.ss_sp = stacks[0], .ss_size = kStack};
  fiber.uc_link = &home;
  makecontext(&fiber, body, 0);
  swapcontext(&home, &fiber);
  return mprotect(stacks[1], kPage, PROT_READ | PROT_WRITE);
}
