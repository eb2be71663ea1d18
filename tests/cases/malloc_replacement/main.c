#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

#define NOINLINE __attribute__((noinline))
static volatile long sink;

NOINLINE void* make_nodes(void* unused) {
  for (int i = 0; i < 200; i++) {
    void* node = malloc(1237);
    sink += node != NULL;
    free(node);
  }
  return unused;
}

int main(void) {
  pthread_t thread;
  make_nodes(NULL);
  pthread_create(&thread, NULL, make_nodes, NULL);
  pthread_join(thread, NULL);
  printf("%ld\n", sink);
  return 0;
}
