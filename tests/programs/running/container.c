/* Starts a command as the first process of a new pid namespace, so many times at once.
 * Usage: container TIMES COMMAND... */
#define _GNU_SOURCE
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

int main(int argc, char** argv) {
  if (argc < 3) return 2;
  for (long times = strtol(argv[1], NULL, 10); times > 0; --times) {
    const long child = syscall(SYS_clone, CLONE_NEWPID | SIGCHLD, 0, 0, 0, 0);
    if (child < 0) return 1;
    if (child == 0) _exit(execvp(argv[2], argv + 2));
  }
  int all = 0;
  for (int status = 0; wait(&status) > 0;) all |= status;
  return all != 0;
}
