#define _GNU_SOURCE
#include <stdio.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#define NOINLINE __attribute__((noinline))
static volatile long sink;

NOINLINE void leaf(void) { sink++; }
NOINLINE void before(int n) {
  for (int i = 0; i < n; i++) leaf();
  sink++;
}
NOINLINE void after(int n) {
  for (int i = 0; i < n; i++) leaf();
  sink++;
}

int main(void) {
  struct stat info;
  before(100);
  if (syscall(SYS_close_range, 3, ~0u, 0))
    for (int fd = 3; fd < 1024; fd++) close(fd);
  int own = memfd_create("own", 0);
  for (int i = 0; i < 32; i++)
    if (dup(own) < 0) return 1;
  after(50000);
  fstat(own, &info);
  printf("fd %d holds %ld bytes\n", own, (long)info.st_size);
  return 0;
}
