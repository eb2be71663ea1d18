// Makes coroutines as GNU Pth and QEMU do: a handler leaves its frame on an alternate stack.
#undef _FORTIFY_SOURCE
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>

static jmp_buf coroutine;
static jmp_buf home;
static char memory[1 << 18];
static int intact;

static void start(int signal) {
  volatile int marks[32];
  for (int index = 0; index < 32; ++index) marks[index] = signal + index;
  if (_setjmp(coroutine) == 0) return;
  int same = 0;
  for (int index = 0; index < 32; ++index) same += marks[index] == SIGUSR2 + index;
  intact += same == 32;
  _longjmp(home, 1);
}

__attribute__((noinline)) void make_and_run(void) {
  stack_t stack = {memory, 0, sizeof memory};
  stack_t before;
  sigaltstack(&stack, &before);
  raise(SIGUSR2);
  stack.ss_flags = SS_DISABLE;
  sigaltstack(&stack, NULL);
  if ((before.ss_flags & SS_DISABLE) == 0) sigaltstack(&before, NULL);
  if (_setjmp(home) == 0) _longjmp(coroutine, 1);
}

int main(void) {
  const struct sigaction action = {.sa_handler = start, .sa_flags = SA_ONSTACK};
  sigaction(SIGUSR2, &action, NULL);
  for (int round = 0; round < 10000; ++round) make_and_run();
  printf("%d\n", intact);
  return 0;
}
