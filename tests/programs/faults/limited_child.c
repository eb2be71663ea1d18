/* A child that can write no file goes on calling hot functions, from a frame of its parent's. */
#include <stdio.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "../limits/contexts.h"

int main(void) {
  for (int round = 0; round < 100; round++) fan_out();
  if (setrlimit(RLIMIT_FSIZE, &(struct rlimit){0, 0}) != 0) return 1;
  if (fork() == 0) {
    printf("%ld\n", fan_out());
    return 0;
  }
  int status = 1;
  wait(&status);
  return status != 0;
}
