#include <cstdio>

#define KEPT __attribute__((noinline))
static volatile long sink;

template <typename T>
KEPT void hot(T n) {
  sink = n;
}

KEPT void odd() asm("odd # name*");
void odd() { sink = 1; }

extern "C" KEPT void batch() {
  for (int i = 0; i < 20000; i++) {
    hot(sink + 1);
    odd();
  }
  sink = 0;
}

int main() {
  for (int i = 0; i < 50; i++) batch();
  std::printf("%ld\n", sink);
}
