// Usage: fib [N]
#include <stdio.h>
#include <stdlib.h>

long fib_run(int n);

int main(int argc, char** argv) {
  printf("checksum %ld\n", fib_run(argc > 1 ? atoi(argv[1]) : 35));
  return 0;
}
