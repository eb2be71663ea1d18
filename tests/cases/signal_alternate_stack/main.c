#include <signal.h>
#include <stdio.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/time.h>
#include <unistd.h>

#define NOINLINE __attribute__((noinline))
static volatile long sink;
enum { TICKS = 2000, PAGE = 4096 };
static volatile sig_atomic_t ticks, misplaced;
static const struct itimerval soon = {.it_value = {.tv_usec = 40}};
static stack_t alternate;

NOINLINE void leaf(void) { sink++; }
NOINLINE void left(void) {
  leaf();
  sink++;
}
NOINLINE void right(void) {
  leaf();
  sink++;
}

NOINLINE void on_tick(int sig) {
  if ((size_t)((char*)&sig - (char*)alternate.ss_sp) >= alternate.ss_size) misplaced++;
  (ticks % 2 ? left : right)();
  if (++ticks < TICKS) setitimer(ITIMER_REAL, &soon, NULL);
}

NOINLINE void busy(void) {
  for (int i = 0; i < 150000; i++) {
    left();
    right();
  }
  while (ticks < TICKS) sink++;
}

int main(void) {
  /* More only where the processor's state would not fit. */
  size_t least = getauxval(AT_MINSIGSTKSZ) + PAGE;
  alternate.ss_size = least > 8192 ? least : 8192;
  size_t page = (size_t)sysconf(_SC_PAGESIZE);
  char* guard = mmap(NULL, page + alternate.ss_size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  alternate.ss_sp = guard + page;
  mprotect(alternate.ss_sp, alternate.ss_size, PROT_READ | PROT_WRITE);
  sigaltstack(&alternate, NULL);
  sigaction(SIGALRM, &(struct sigaction){.sa_handler = on_tick, .sa_flags = SA_ONSTACK}, NULL);
  setitimer(ITIMER_REAL, &soon, NULL);
  busy();
  printf("%d %d\n", ticks, misplaced);
  return 0;
}
