/* Built with hooks. Its second thread runs nothing but plugin.c, which is built without. */
#include <pthread.h>

#include "burn.h"

void* plain_worker(void* unused);

APART void tick(void) { STAY(); }

int main(void) {
  pthread_t thread;
  if (pthread_create(&thread, NULL, plain_worker, NULL) != 0) return 1;
  for (int turn = 0; turn < 100000; ++turn) tick();
  return pthread_join(thread, NULL);
}
