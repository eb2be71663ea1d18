#include <arcprof/arcprof.h>

int step(int value);
int twice(int value);

int main(void) {
  int total = 0;
  for (volatile int count = 0; count < 10; count = count + 1) total = step(total);
  return twice(total) == 20 ? 0 : 1;
}
