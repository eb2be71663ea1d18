// Takes very many locks, and then prints how many megabytes it can still map.
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

enum { kLocks = 300000, kMostMegabytes = 1000 };

int main(void) {
  pthread_mutex_t* locks = calloc(kLocks, sizeof *locks);
  if (locks == NULL) return 1;
  for (int index = 0; index < kLocks; ++index) {
    pthread_mutex_lock(&locks[index]);
    pthread_mutex_unlock(&locks[index]);
  }
  free(locks);
  int megabytes = kMostMegabytes;
  while (megabytes > 0 && mmap(NULL, (size_t)megabytes << 20, PROT_READ | PROT_WRITE,
                               MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) == MAP_FAILED) {
    --megabytes;
  }
  printf("%d\n", megabytes);
}
