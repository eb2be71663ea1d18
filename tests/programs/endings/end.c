/* Usage: end HOW. Ends three frames deep, all of them hot, while another thread waits in two. */
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define NOINLINE __attribute__((noinline))
static volatile long sink;
static volatile int parked;

NOINLINE void park(void) {
  parked = 1;
  while (sink >= 0) pause();
}

NOINLINE void* bystander(void* unused) {
  park();
  return unused;
}

NOINLINE void leaf(void) { sink++; }

NOINLINE void inner(const char* how) {
  leaf();
  if (how == NULL) return;
  if (strcmp(how, "exit") == 0) exit(3);
  if (strcmp(how, "_exit") == 0) _exit(3);
  if (strcmp(how, "exec") == 0) execl("/bin/sh", "sh", "-c", "exit 3", NULL);
  if (strcmp(how, "abort") == 0) abort();
  if (strcmp(how, "term") == 0) raise(SIGTERM);
  if (strcmp(how, "kill") == 0) raise(SIGKILL);
  if (strcmp(how, "failed_exec") == 0 && execl("/", "/", NULL) != 0) abort();
  *(volatile char*)mmap(NULL, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) = 1;
}

NOINLINE void outer(const char* how) {
  inner(how);
  sink++;
}

int main(int argc, char** argv) {
  pthread_t thread;
  pthread_create(&thread, NULL, bystander, NULL);
  while (!parked) usleep(100);
  for (int i = 1; i <= 1000; i++) outer(i == 1000 ? argv[argc - 1] : NULL);
  return 0;
}
