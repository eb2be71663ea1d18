// Usage: live_blocks COUNT SIZE. Holds that many blocks, and prints the memory in use, in bytes.
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>

char* volatile kept;

int main(int argc, char** argv) {
  if (argc != 3) return 2;
  for (long left = atol(argv[1]); left > 0; --left) {
    kept = malloc(atol(argv[2]));
    *kept = 1;
  }
  struct rusage usage;
  getrusage(RUSAGE_SELF, &usage);
  printf("%ld\n", usage.ru_maxrss * 1024);
  return 0;
}
