/* Calls that the linker would merge, if it still took pure() for free of effects. */
#include <stdio.h>

long pure(long n);

int main(int argc, char** argv) {
  (void)argv;
  printf("%ld\n", pure(argc) + pure(argc) + pure(argc));
  return 0;
}
