// Usage: deep_stack DEPTH TURNS
// Works at the bottom of a recursion.
#include <stdio.h>
#include <stdlib.h>

__attribute__((noinline)) static unsigned long descend(long depth, long turns) {
  unsigned long value = 1;
  if (depth > 0) {
    value = descend(depth - 1, turns);
    __asm__ __volatile__("" : "+r"(value));
    return value;
  }
  for (long turn = 0; turn < turns; turn++) value = value * 6364136223846793005UL + (value >> 7);
  return value;
}

int main(int argc, char** argv) {
  if (argc != 3) return 2;
  printf("%lu\n", descend(strtol(argv[1], NULL, 10), strtol(argv[2], NULL, 10)));
  return 0;
}
