/* Starts copies of itself and keeps stopping them, as a busy machine would. Prints the most timers
 * that one of them has found itself with. */
#include <signal.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static int count_timers(void) {
  struct itimerspec unused;
  int timers = 0;
  for (int id = 0; id < 16; ++id) timers += syscall(SYS_timer_gettime, id, &unused) == 0;
  return timers;
}

static int run_with_stalls(char* program) {
  const pid_t child = fork();
  if (child == 0) _exit(execl(program, program, "child", NULL));
  int status = 0;
  while (waitpid(child, &status, WNOHANG) == 0) {
    kill(child, SIGSTOP);
    usleep(100);
    kill(child, SIGCONT);
    usleep(1);
  }
  return WIFEXITED(status) ? WEXITSTATUS(status) : 255;
}

int main(int count, char** arguments) {
  if (count > 1) return count_timers();
  int most = 0;
  for (int round = 0; round < 60; ++round) {
    const int timers = run_with_stalls(arguments[0]);
    if (timers > most) most = timers;
  }
  printf("%d\n", most);
  return 0;
}
