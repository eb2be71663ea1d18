// Calls another library, a function of its own with a name of libc's, and memcpy for a long time.
#include <stdlib.h>
#include <string.h>
#include <time.h>

int vendor_pack(int value);
int vendor_unpack(int value);
long random(void);

static char from[1 << 16];
static char to[1 << 16];
static volatile size_t length = sizeof from;

__attribute__((noinline)) void copy(void) {
  memcpy(to, from, length);
  __asm__ volatile("" : : "r"(from), "r"(to) : "memory");
}

int main(int argc, char** argv) {
  int sum = 0;
  for (int round = 0; round < 50; round++) sum += vendor_unpack(vendor_pack((int)random()));
  while (argc > 1 && clock() < strtol(argv[1], NULL, 10) * (CLOCKS_PER_SEC / 1000)) {
    for (int round = 0; round < 500; round++) copy();
  }
  return sum == 200 ? 0 : 1;
}
