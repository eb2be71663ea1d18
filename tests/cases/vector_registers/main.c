#include <pthread.h>
#include <stdio.h>

#include "vector.h"

vector weigh(vector a, vector b, vector c, vector d, vector e, vector f, vector g, vector h) {
  return a + 2 * b + 3 * c + 4 * d + 5 * e + 6 * f + 7 * g + 8 * h;
}

int main(void) {
  long wrong = 0;
  plain_check(&wrong);
  pthread_t thread;
  pthread_create(&thread, NULL, plain_check, &wrong);
  pthread_join(thread, NULL);
  printf("%ld\n", wrong);
  return 0;
}
