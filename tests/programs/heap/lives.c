// Usage: lives SCENE. Each scene holds and frees memory in a known order.
#include <arcprof/arcprof.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#define TAKER(name)                                                           \
  __attribute__((noinline)) void name(void** blocks, int count, int size) {   \
    for (int index = 0; index < count; ++index) blocks[index] = malloc(size); \
  }
TAKER(take_early)
TAKER(take_middle)
TAKER(take_late)

enum { kMany = 1000000, kThreads = 4, kBatch = 1000 };
void* early[kMany];
void* middle[kBatch];
void* late[kBatch];

__attribute__((noinline)) void give_back(void** blocks, int count) {
  for (int index = 0; index < count; ++index) {
    free(blocks[index]);
    blocks[index] = NULL;
  }
}

// The peak comes after the second step. The last function holds more later, of a smaller heap.
static void peak(void) {
  take_early(early, 1000, 100);
  give_back(early, 400);
  take_middle(middle, 100, 2000);
  give_back(middle, 100);
  give_back(early + 400, 590);
  take_late(late, 100, 2500);
  give_back(late, 99);
}

static pthread_barrier_t barrier;

// Each thread frees what its neighbour has allocated, while it allocates more.
static void* trade(void* number) {
  const long own = *(long*)number;
  for (long round = 0; round < 50; ++round) {
    take_early(early + (own * 2 + round % 2) * kBatch, kBatch, 40);
    pthread_barrier_wait(&barrier);
    give_back(early + ((own + 1) % kThreads * 2 + round % 2) * kBatch, kBatch - 1);
  }
  return NULL;
}

static void threads(void) {
  pthread_t ids[kThreads];
  long numbers[kThreads] = {0, 1, 2, 3};
  pthread_barrier_init(&barrier, NULL, kThreads);
  for (long index = 0; index < kThreads; ++index)
    pthread_create(&ids[index], NULL, trade, &numbers[index]);
  for (int index = 0; index < kThreads; ++index) pthread_join(ids[index], NULL);
}

static void* hand_over(void* unused) {
  take_middle(middle, 1, 300);
  return unused;
}

// What the ended threads have allocated must not hide the later peak.
static void short_threads(void) {
  take_early(early, 1, 1000000);
  for (int round = 0; round < 200; ++round) {
    pthread_t id;
    pthread_create(&id, NULL, hand_over, NULL);
    pthread_join(id, NULL);
    give_back(middle, 1);
  }
  take_late(late, 1, 5000);
  give_back(late, 1);
}

static void forks(void) {
  take_early(early, 100, 100);
  if (fork() == 0) {
    give_back(early, 50);
    take_middle(middle, 30, 10);
    give_back(middle, 10);
    exit(0);
  }
  wait(NULL);
  take_late(late, 5, 10);
}

static void windows(void) {
  take_early(early, 100, 1000);
  arcprof_reset();
  give_back(early, 50);
  take_early(early, 7, 10);
  take_middle(middle, 30, 100);
  arcprof_snapshot("middle.arcprof");
  arcprof_stop();
  take_late(late, 100, 1000);
  give_back(middle, 10);
  arcprof_start();
  give_back(late, 100);
  take_late(late, 2, 50);
}

static _Atomic(void*) shared[50000];
static atomic_int is_over;

void* shuffle(void* seed) {
  for (unsigned random = *(long*)seed; !is_over; random = random * 1664525 + 1013904223)
    free(atomic_exchange(&shared[(random >> 8) % 50000], malloc(1 + (random >> 26))));
  return NULL;
}

// Samples and resets meet threads at any point of their work.
static void resets(void) {
  pthread_t ids[kThreads];
  long seeds[kThreads] = {1, 2, 3, 4};
  for (int index = 0; index < kThreads; ++index)
    pthread_create(&ids[index], NULL, shuffle, &seeds[index]);
  for (int round = 0; round < 100; ++round) {
    usleep(3000);
    arcprof_reset();
  }
  usleep(20000);
  is_over = 1;
  for (int index = 0; index < kThreads; ++index) pthread_join(ids[index], NULL);
  for (int index = 0; index < 50000; ++index) free(shared[index]);
}

static void serve(void) {
  take_early(early, 100, 1000);
  for (char line[8]; write(1, "ready\n", 6) == 6 && read(0, line, sizeof line) > 0;)
    take_late(late, 3, 10);
}

static void memory(void) {
  struct rusage usage;
  take_early(early, kMany, 24);
  getrusage(RUSAGE_SELF, &usage);
  printf("%ld\n", usage.ru_maxrss * 1024);
}

// Too many for each to keep its stack.
static void crowd(void) {
  for (int round = 0; round < 300; ++round) {
    take_early(early, 900, 32);
    take_middle(middle, 100, 1000);
    give_back(early, 900);
    give_back(middle, 100);
  }
  take_late(late, 1, 10000000);
}

int main(int argc, char** argv) {
  if (argc != 2) return 2;
  if (strcmp(argv[1], "peak") == 0 || strcmp(argv[1], "killed") == 0) peak();
  if (strcmp(argv[1], "killed") == 0) raise(SIGKILL);
  if (strcmp(argv[1], "threads") == 0) threads();
  if (strcmp(argv[1], "short_threads") == 0) short_threads();
  if (strcmp(argv[1], "forks") == 0) forks();
  if (strcmp(argv[1], "windows") == 0) windows();
  if (strcmp(argv[1], "resets") == 0) resets();
  if (strcmp(argv[1], "serve") == 0) serve();
  if (strcmp(argv[1], "memory") == 0) memory();
  if (strcmp(argv[1], "crowd") == 0) crowd();
  return 0;
}
