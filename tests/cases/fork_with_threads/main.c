#define _GNU_SOURCE
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#define NOINLINE __attribute__((noinline))
static volatile long sink;
static volatile int stop;
enum how { STAY, FORK, BARE_FORK };

NOINLINE void leaf(void) { sink++; }
NOINLINE void* brief(void* unused) { return unused; }
NOINLINE void* churn(void* unused) {
  while (!stop) {
    pthread_t thread;
    if (pthread_create(&thread, NULL, brief, NULL) == 0) pthread_join(thread, NULL);
  }
  return unused;
}

NOINLINE pid_t split(enum how how) {
  pid_t pid = how == STAY ? 1 : how == FORK ? fork() : _Fork();
  sink++;
  return pid;
}
NOINLINE void in_child(void) {
  for (int i = 0; i < 100; i++) leaf();
  sink++;
}
NOINLINE int reap(void) {
  int status = 0;
  wait(&status);
  return WIFEXITED(status) ? WEXITSTATUS(status) : 0;
}
NOINLINE void descend(void) {
  if (split(BARE_FORK) != 0) _exit(reap());
  in_child();
  _exit(7);
}

int main(void) {
  pthread_t thread;
  pthread_create(&thread, NULL, churn, NULL);
  int total = 0;
  for (int i = 0; i < 1030; i++) {
    enum how how = i < 1000 ? STAY : i % 2 ? FORK : BARE_FORK;
    if (split(how) == 0) {
      in_child();
      descend();
    }
    if (how != STAY) total += reap();
  }
  stop = 1;
  pthread_join(thread, NULL);
  printf("%d\n", total);
  return 0;
}
