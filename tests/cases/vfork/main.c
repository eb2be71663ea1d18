#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#define NOINLINE __attribute__((noinline))
static volatile long sink;

NOINLINE void reaped(int status) { sink += WEXITSTATUS(status); }

NOINLINE void become_tool(void) {
  execl("./tool", "tool", (char*)NULL);
  _exit(127);
}

NOINLINE void spawn(void) {
  int status;
  if (vfork() == 0) become_tool();
  wait(&status);
  reaped(status);
  sink++;
}

int main(void) {
  for (int i = 0; i < 4; i++) spawn();
  printf("%ld\n", sink);
  return 0;
}
