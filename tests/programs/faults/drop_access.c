/* Gives up what it needs to reach its profile, and then makes the profile grow. */
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#include "../limits/contexts.h"

int main(int argc, char** argv) {
  if (argc < 2) return 2;
  if (strcmp(argv[1], "user") == 0 && setuid(65534) != 0) return 1;
  if (strcmp(argv[1], "root") == 0 && chroot(".") != 0) return 1;
  if (strcmp(argv[1], "descriptors") == 0 && setrlimit(RLIMIT_NOFILE, &(struct rlimit){3, 3}) != 0)
    return 1;
  printf("%ld\n", fan_out());
  return 0;
}
