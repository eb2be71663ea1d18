// Keeps making new contexts, and so lengthening its profile, while it runs the command in argv[1].
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

static atomic_bool done;

#define LEVEL(name, next)                                      \
  __attribute__((noinline)) void name##_left(unsigned path) {  \
    next(path / 2);                                            \
    __asm__ volatile("");                                      \
  }                                                            \
  __attribute__((noinline)) void name##_right(unsigned path) { \
    next(path / 2);                                            \
    __asm__ volatile("nop");                                   \
  }                                                            \
  static void name(unsigned path) { path % 2 ? name##_left(path) : name##_right(path); }
#define FOUR_LEVELS(name, next) \
  LEVEL(name##1, next) LEVEL(name##2, name##1) LEVEL(name##3, name##2) LEVEL(name, name##3)

// Slow enough that the tree grows for as long as the command takes.
static void leaf(unsigned path) {
  for (volatile unsigned spin = path; spin < 30000; ++spin) {
  }
}

FOUR_LEVELS(d, leaf)
FOUR_LEVELS(c, d)
FOUR_LEVELS(b, c)
FOUR_LEVELS(a, b)

void* grow(void* unused) {
  for (unsigned path = 0; !done; ++path) a(path * 40503 % 65536);
  return unused;
}

int main(int argc, char** argv) {
  pthread_t thread;
  if (argc != 2 || pthread_create(&thread, NULL, grow, NULL) != 0) return 2;
  const int status = system(argv[1]);
  done = 1;
  pthread_join(thread, NULL);
  return status != 0;
}
