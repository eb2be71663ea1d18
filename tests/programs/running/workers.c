/* A server that gives up its access to the profile's folder, and then forks its workers.
 * Usage: workers HOW WORKERS. Each worker forks a helper, and both serve 1000 requests. */
#define _GNU_SOURCE
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mount.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "../limits/contexts.h"

enum { kNobody = 65534 };

static volatile int sink;

__attribute__((noinline)) static void handle(int request) { sink = request; }

static void serve(int requests) {
  for (int i = 0; i < requests; ++i) handle(i);
}

/* Returns 0 on success. No hook sees a raw system call. */
static long give_up(const char* how) {
  if (strstr(how, "unseen") != NULL) {
    return strstr(how, "root") != NULL ? syscall(SYS_chroot, "jail") || chdir("/")
                                       : syscall(SYS_setuid, kNobody);
  }
  if (strstr(how, "mounts") != NULL) {
    return unshare(CLONE_NEWNS) || mount(NULL, "/", NULL, MS_REC | MS_PRIVATE, NULL) ||
           mount("none", "arcprof.data", "tmpfs", 0, NULL);
  }
  if (strstr(how, "root") != NULL && (chroot("jail") || chdir("/"))) return 1;
  return strstr(how, "user") != NULL && setuid(kNobody);
}

/* Returns whether all children ended well. */
static int wait_for_all(void) {
  int all = 0;
  for (int status = 0; wait(&status) > 0;) all |= status;
  return all == 0;
}

static void work(const char* how) {
  const int is_helper = fork() == 0;
  serve(1000);
  if (strstr(how, "large") != NULL) sink = (int)fan_out();
  if (is_helper && strstr(how, "killed") != NULL) kill(getpid(), SIGKILL);
  exit(wait_for_all() || strstr(how, "killed") != NULL ? 0 : 1);
}

int main(int argc, char** argv) {
  if (argc < 3 || give_up(argv[1]) != 0) return 2;
  const int lowest_descriptor = dup(0);
  for (long worker = strtol(argv[2], NULL, 10); worker > 0; --worker) {
    if (fork() == 0) work(argv[1]);
  }
  if (!wait_for_all()) return 1;
  serve(10);
  printf("%d\n", lowest_descriptor);
  return 0;
}
