/* A plain program that looks closely at its signals. It ends with 0 if all is as it should be. */
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#include "burn.h"

#define EXPECT(condition) \
  if (!(condition)) exit(fprintf(stderr, "line %d: %s\n", __LINE__, #condition))

static volatile sig_atomic_t handled;

static void count_signal(int number) {
  (void)number;
  ++handled;
}

APART void before(void) { burn_ms(60); }
APART void meanwhile(void) { burn_ms(121); }
APART void after(void) { burn_ms(62); }

static int is_blocked(void) {
  sigset_t now;
  pthread_sigmask(SIG_BLOCK, NULL, &now);
  return sigismember(&now, SIGURG);
}

static int take_pending(void) {
  sigset_t all;
  sigfillset(&all);
  return sigtimedwait(&all, NULL, &(struct timespec){0, 0});
}

static void* blocked_worker(void* unused) {
  EXPECT(is_blocked());
  meanwhile();
  EXPECT(take_pending() == -1);
  return unused;
}

static void block_all(void) {
  sigset_t all;
  sigset_t old;
  sigfillset(&all);
  pthread_sigmask(SIG_BLOCK, &all, &old);
  pthread_t worker;
  EXPECT(pthread_create(&worker, NULL, blocked_worker, NULL) == 0);
  pthread_join(worker, NULL);
  EXPECT(raise(SIGURG) == 0 && take_pending() == SIGURG && take_pending() == -1);
  pthread_sigmask(SIG_SETMASK, &all, NULL);
  EXPECT(kill(getpid(), SIGURG) == 0 && take_pending() == SIGURG && take_pending() == -1);
  pthread_sigmask(SIG_SETMASK, &old, NULL);
  EXPECT(!is_blocked());
}

static void block_by_name(void (*work)(void)) {
  sigset_t one;
  sigemptyset(&one);
  sigaddset(&one, SIGURG);
  sigprocmask(SIG_BLOCK, &one, NULL);
  work();
  EXPECT(is_blocked() && take_pending() == -1);
  sigprocmask(SIG_UNBLOCK, &one, NULL);
}

/* Nearly all of its 120 ms are the kernel's. */
APART void read_zeros(void) {
  static char buffer[1 << 20];
  const int zeros = open("/dev/zero", O_RDONLY);
  for (const long end = cpu_us() + 120000; cpu_us() < end;)
    EXPECT(read(zeros, buffer, sizeof buffer) > 0);
  close(zeros);
}

static void handle(void) {
  struct sigaction old;
  sigaction(SIGURG, &(struct sigaction){.sa_handler = count_signal}, &old);
  EXPECT(old.sa_handler == SIG_DFL);
  meanwhile();
  EXPECT(handled == 0 && raise(SIGURG) == 0 && handled == 1);
  EXPECT(signal(SIGURG, SIG_DFL) == count_signal);
}

static void work_in_handler(int number) {
  (void)number;
  meanwhile();
}

/* Prints the microseconds that the kernel reckons to have worked for the program so far. */
static void mask_in_handler(void) {
  struct sigaction action = {.sa_handler = work_in_handler};
  sigfillset(&action.sa_mask);
  sigaction(SIGUSR1, &action, NULL);
  EXPECT(raise(SIGUSR1) == 0);
  struct rusage usage;
  getrusage(RUSAGE_SELF, &usage);
  printf("%ld\n", usage.ru_stime.tv_sec * 1000000 + usage.ru_stime.tv_usec);
}

int main(int count, char** arguments) {
  const char* scene = count > 1 ? arguments[1] : "";
  before();
  if (strcmp(scene, "block_all") == 0) block_all();
  if (strcmp(scene, "block_by_name") == 0) block_by_name(meanwhile);
  if (strcmp(scene, "pause_in_kernel") == 0) {
    block_by_name(read_zeros);
    read_zeros();
  }
  if (strcmp(scene, "handle") == 0) handle();
  if (strcmp(scene, "mask_in_handler") == 0) mask_in_handler();
  after();
  return 0;
}
