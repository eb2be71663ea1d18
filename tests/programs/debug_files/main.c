#include <time.h>

unsigned long exported(unsigned long value);

int main(void) {
  unsigned long value = 1;
  while (clock() < CLOCKS_PER_SEC / 10) {
    for (int call = 0; call < 10000; ++call) value = exported(value);
  }
  return value == 0;
}
