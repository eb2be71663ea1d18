// A fiber is suspended while the process forks, and then runs in both. With an argument, a second
// thread runs too.
#include <pthread.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <ucontext.h>
#include <unistd.h>

static ucontext_t home, fiber;
static char stack[1 << 16];
static volatile long sink;

void body(void) {
  swapcontext(&fiber, &home);
  for (int round = 0; round < 500; ++round) {
    sink += round;  // runs 1000
  }
}

void* idle(void* nothing) { return nothing; }

int main(int count, char** words) {
  pthread_t thread;
  if (count > 1 && pthread_create(&thread, NULL, idle, *words) == 0) pthread_join(thread, NULL);
  getcontext(&fiber);
  fiber.uc_stack = (stack_t){.ss_sp = stack, .ss_size = sizeof stack};
  fiber.uc_link = &home;
  makecontext(&fiber, body, 0);
  swapcontext(&home, &fiber);
  const pid_t child = fork();
  swapcontext(&home, &fiber);
  if (child != 0) waitpid(child, NULL, 0);
  return 0;
}
