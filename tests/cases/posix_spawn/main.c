#define _GNU_SOURCE
#include <errno.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#define NOINLINE __attribute__((noinline))
static volatile long sink;

NOINLINE void leaf(void) { sink++; }
NOINLINE int in_child(void) {
  for (int i = 0; i < 100; i++) leaf();
  return 3;
}
NOINLINE void after(void) {
  for (int i = 0; i < 100; i++) leaf();
  sink++;
}

int main(int argc, char** argv) {
  if (argc > 1) return in_child();
  char* arguments[] = {argv[0], "child", NULL};
  pid_t pid;
  int spawned = 0;
  if (posix_spawn(&pid, argv[0], NULL, NULL, arguments, environ) == 0) waitpid(pid, &spawned, 0);
  int shelled = system("./main child");
  execv("./missing", arguments);
  int missing = errno == ENOENT;
  after();
  printf("%d %d %d\n", WEXITSTATUS(spawned), WEXITSTATUS(shelled), missing);
  return 0;
}
