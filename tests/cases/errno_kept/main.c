#include <errno.h>
#include <pthread.h>
#include <stdio.h>
#include <unistd.h>

#define NOINLINE __attribute__((noinline))
static volatile long sink;

NOINLINE void expect(int value) {
  if (errno != value) sink++;
  errno = value + 1;
}
NOINLINE void fail(void) { close(-1); }

NOINLINE void* check(void* unused) {
  if (errno != 0) sink++;
  for (int i = 1000; i < 1300; i++) {
    errno = i;
    expect(i);
    if (errno != i + 1) sink++;
    fail();
    if (errno != EBADF) sink++;  // NOLINT(clang-analyzer-unix.Errno)
  }
  return unused;
}

int main(void) {
  int at_start = errno;
  check(NULL);
  pthread_t thread;
  pthread_create(&thread, NULL, check, NULL);
  pthread_join(thread, NULL);
  printf("%d %ld\n", at_start, sink);
  return 0;
}
