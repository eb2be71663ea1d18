#include <stdio.h>

long box_open(void);

int main(void) {
  long last = 0;
  for (int i = 0; i < 100; i++) last = box_open();
  printf("%ld\n", last);
  return 0;
}
