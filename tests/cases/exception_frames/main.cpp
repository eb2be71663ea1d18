#include <cstdio>

#define PLAIN extern "C" __attribute__((noinline))
static volatile long sink;

PLAIN void released() { sink++; }
PLAIN void noted() { sink++; }
PLAIN void recovered() { sink++; }

struct Guard {
  __attribute__((always_inline)) ~Guard() { released(); }
};

PLAIN void thrower(int i) {
  if (i % 2) throw i;
  sink++;
}
PLAIN void bare(int i) {
  thrower(i);
  sink++;
}
PLAIN void guarded(int i) {
  {
    Guard guard;
    bare(i);
  }
  sink++;
}

PLAIN void rethrower(int i) {
  try {
    guarded(i);
  } catch (int) {
    noted();
    throw;
  }
  sink++;
}

PLAIN void catcher(int i) {
  try {
    rethrower(i);
  } catch (int) {
    recovered();
  }
  sink++;
}

int main() {
  for (int i = 0; i < 1000; i++) catcher(i);
  std::printf("%ld\n", sink);
}
