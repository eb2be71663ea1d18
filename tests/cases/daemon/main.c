#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#define NOINLINE __attribute__((noinline))
static volatile long sink;

NOINLINE void leaf(void) { sink++; }
NOINLINE void* request(void* unused) {
  for (int i = 0; i < 100; i++) leaf();
  return unused;
}

/* Returns the lowest free descriptor. */
NOINLINE int serve(void) {
  for (int i = 0; i < 300; i++) {
    pthread_t thread;
    pthread_create(&thread, NULL, request, NULL);
    pthread_join(thread, NULL);
  }
  int ends[2];
  return pipe(ends) == 0 && ends[1] == 1 ? ends[0] : 99;
}

int main(void) {
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  if (fork() == 0) {
    clearenv();
    umask(0);
    if (setsid() < 0 || chdir("/") != 0) return 1;
    closefrom(0);
    if (fork() != 0) _exit(0);
    exit(serve());
  }
  int all = 0;
  for (int status; wait(&status) > 0;) all |= status;
  printf("%d\n", all);
  return 0;
}
