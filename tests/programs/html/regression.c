// With -DAFTER, one function gets more calls, one gets dearer, and a new one hands its work on.
#ifdef AFTER
enum { kAfter = 1 };
#else
enum { kAfter = 0 };
#endif

static volatile long sink;

__attribute__((noinline)) void spin(long rounds) {
  for (long i = 0; i < rounds; i++) sink = (sink * 3) + 1;
}

__attribute__((noinline)) void tiny(void) { sink++; }

#define WORKER(name, rounds)                  \
  __attribute__((noinline)) void name(void) { \
    spin(rounds);                             \
    sink++;                                   \
  }

WORKER(oftener, 10000000)
WORKER(dearer, kAfter ? 100000000 : 10000000)
WORKER(added, 50000000)

int main(void) {
  for (int i = 0; i < (kAfter ? 10 : 1); i++) oftener();
  for (int i = 0; i < (kAfter ? 520100 : 100); i++) tiny();
  dearer();
  if (kAfter) added();
  return 0;
}
