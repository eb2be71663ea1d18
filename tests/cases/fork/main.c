#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#define NOINLINE __attribute__((noinline))
static volatile long sink;

NOINLINE void leaf(void) { sink++; }
NOINLINE void before(int n) {
  for (int i = 0; i < n; i++) leaf();
  sink++;
}
NOINLINE void in_child(int n) {
  for (int i = 0; i < n; i++) leaf();
  sink++;
}
NOINLINE void after(int n) {
  for (int i = 0; i < n; i++) leaf();
  sink++;
}

NOINLINE pid_t split(void) {
  pid_t pid = fork();
  sink++;
  return pid;
}

int main(void) {
  int total = 0, status;
  before(100);
  for (int i = 0; i < 3; i++) {
    if (split() == 0) {
      in_child(10);
      exit(5);
    }
    wait(&status);
    total += WEXITSTATUS(status);
  }
  after(7);
  printf("%d\n", total);
  return 0;
}
