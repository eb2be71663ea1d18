#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

static volatile double sink;

__attribute__((noinline)) static void cell(int index) {
  for (int step = 0; step < 20; step++) sink += index;
  if (index % 8 == 0) sink += strtod("1.2345678901234567e-200", NULL);
}

__attribute__((noinline)) static void only_when_large(void) { sink = 0; }

__attribute__((noinline)) static int descend(int depth) {
  if (depth > 0) sink += descend(depth - 1);
  return depth;
}

static void* help(void* share) {
  descend(*(int*)share);
  return NULL;
}

void compute(int share) {
  pthread_t helper;
  pthread_create(&helper, NULL, help, &share);
  pthread_join(helper, NULL);
  for (int index = 0; index < share * 50000; index++) cell(index);
  if (share > 2) only_when_large();
}

// NAP_MS is the wait for each share.
void fetch(int share) {
  const char* nap = getenv("NAP_MS");
  usleep(share * 1000 * (nap != NULL ? (int)strtol(nap, NULL, 10) : 1));
  if (getenv("CRASH") != NULL) abort();
}
