#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#define NOINLINE __attribute__((noinline))
static volatile long sink;

NOINLINE void leaf(void) { sink++; }
NOINLINE void before_fork(int n) {
  for (int i = 0; i < n; i++) leaf();
  sink++;
}
NOINLINE void before_exec(int n) {
  for (int i = 0; i < n; i++) leaf();
  sink++;
}

int main(void) {
  int status;
  before_fork(100);
  if (fork() == 0) {
    before_exec(20);
    execl("./tool", "tool", (char*)NULL);
    _exit(127);
  }
  wait(&status);
  printf("%d\n", WEXITSTATUS(status));
  return 0;
}
