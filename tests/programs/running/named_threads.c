/* Names threads in each of the usual ways, and ends while they are parked.
 * Usage: named_threads exit|kill */
#define _GNU_SOURCE
#include <pthread.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

static pthread_barrier_t named;

static void* park(void* name) {
  if (strcmp(name, "by_itself") == 0) pthread_setname_np(pthread_self(), name);
  if (strcmp(name, "by_prctl") == 0) prctl(PR_SET_NAME, name);
  if (strcmp(name, "unseen") == 0) syscall(SYS_prctl, PR_SET_NAME, name);
  pthread_barrier_wait(&named);
  for (;;) pause();
}

int main(int argc, char** argv) {
  char* names[] = {"by_main", "by_itself", "by_prctl", "unseen"};
  pthread_t threads[4];
  pthread_barrier_init(&named, NULL, 5);
  for (int i = 0; i < 4; ++i) pthread_create(&threads[i], NULL, park, names[i]);
  pthread_barrier_wait(&named);
  pthread_setname_np(threads[0], names[0]);
  if (argc > 1 && strcmp(argv[1], "kill") == 0) kill(getpid(), SIGKILL);
  return 0;
}
