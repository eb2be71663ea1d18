/* Usage: contexts ROUNDS [anything, to run them in a forked child too] */
#include "contexts.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

int main(int argc, char** argv) {
  long total = 0;
  int rounds = argc > 1 ? atoi(argv[1]) : 1;
  for (int process = 0; process < (argc > 2 ? 2 : 1); process++) {
    if (process == 1 && fork() != 0) {
      int status = 1;
      wait(&status);
      return status != 0;
    }
    for (int round = 0; round < rounds; round++) total = fan_out();
  }
  printf("%ld\n", total);
  return 0;
}
