#include <stdio.h>

long north(void), south(void), east(void), west(void);

int main(void) {
  printf("%ld %ld %ld %ld\n", north(), south(), east(), west());
  return 0;
}
