// Calls the API from forked children and from a signal handler, while a thread calls it too.
#include <arcprof/arcprof.h>
#include <pthread.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

static void stop(int signal) { (void)(arcprof_stop() + signal); }

static void* poll_for_ever(void* unused) {
  while (arcprof_start() + arcprof_is_recording() == 0) {
  }
  return unused;
}

int main(void) {
  pthread_t thread;
  signal(SIGUSR1, stop);
  arcprof_reset();
  pthread_create(&thread, NULL, poll_for_ever, NULL);
  for (int round = 0; round < 100; ++round) {
    int status = 1;
    pthread_kill(thread, SIGUSR1);
    if (fork() == 0) _exit(arcprof_reset());
    if (wait(&status) < 0 || status != 0) return 1;
  }
  _exit(0);
}
