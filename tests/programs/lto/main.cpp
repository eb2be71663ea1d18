#include <cstdio>

#include "library.h"

static volatile long caught;

__attribute__((noinline)) static void namesake() { caught = caught + 1; }

int main() {
  long total = 0;
  for (volatile long i = 0; i < 100; i = i + 1) {
    total += tiny(i) + pure(i);
    wrapper();
    quiet();
    try {
      relay(i);
    } catch (const Failure&) {
      namesake();
    }
  }
  std::printf("%ld %ld\n", total, caught);
}
