#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>

#define NOINLINE __attribute__((noinline))
static volatile long sink;
static sigjmp_buf landing;
static char alternate[1 << 16];
static volatile char* forbidden;
static int recoveries;

NOINLINE void escape(void) { siglongjmp(landing, 1); }
NOINLINE void on_signal(int sig) {
  sink += sig;
  escape();
}
NOINLINE void fault(void) { *forbidden = 1; }
NOINLINE void await_signal(void) {
  sigset_t none;
  sigemptyset(&none);
  raise(SIGUSR1);
  sigsuspend(&none);
}
NOINLINE void recovered(void) { recoveries++; }

NOINLINE void attempt(void (*job)(void)) {
  if (sigsetjmp(landing, 1) == 0) {
    job();
  } else {
    recovered();
  }
  sink++;
}

int main(void) {
  forbidden = mmap(NULL, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  sigaltstack(&(stack_t){.ss_sp = alternate, .ss_size = sizeof alternate}, NULL);
  struct sigaction action = {.sa_handler = on_signal, .sa_flags = SA_ONSTACK};
  sigaction(SIGSEGV, &action, NULL);
  sigaction(SIGUSR1, &action, NULL);
  sigset_t held;
  sigemptyset(&held);
  sigaddset(&held, SIGUSR1);
  sigprocmask(SIG_BLOCK, &held, NULL);
  for (int i = 0; i < 600; i++) attempt(i % 2 ? fault : await_signal);
  printf("%d\n", recoveries);
  return 0;
}
