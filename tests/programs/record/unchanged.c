// Prints what it sees of things that the wrappers touch. It must see the same when recorded.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "burn.h"

#pragma GCC diagnostic ignored "-Wdeprecated-declarations"

static volatile int signals;

static void count(int signal) { signals += signal != 0; }
static void* nothing(void* unused) { return unused; }

static void show_mask(const char* when) {
  sigset_t mask;
  sigprocmask(SIG_BLOCK, NULL, &mask);
  printf("%s: %d\n", when, sigismember(&mask, SIGURG));
}

int main(void) {
  pthread_t thread;
  dlopen("absent.so", RTLD_NOW);
  pthread_create(&thread, NULL, nothing, NULL);
  pthread_join(thread, NULL);
  printf("an error is pending: %d\n", dlerror() != NULL);

  sigset_t set;
  sigfillset(&set);
  sigprocmask(SIG_SETMASK, &set, NULL);
  sigemptyset(&set);
  // NOLINTBEGIN(*vfork, *Vfork): shells and launchers do this
  if (vfork() == 0) {
    sigprocmask(SIG_SETMASK, &set, NULL);
    _exit(0);
  }
  // NOLINTEND(*vfork, *Vfork)
  wait(NULL);
  show_mask("after vfork");
  for (int signal = SIGRTMIN; signal <= SIGRTMAX; ++signal) sigaddset(&set, signal);
  for (int signal = 1; signal < 10; ++signal) sigaddset(&set, signal);
  sigprocmask(SIG_UNBLOCK, &set, NULL);
  show_mask("after unblocking many");

  sigemptyset(&set);
  sigprocmask(SIG_SETMASK, &set, NULL);
  sigset(SIGURG, count);
  burn_ms(30);
  printf("signals: %d\n", signals);
  return 0;
}
