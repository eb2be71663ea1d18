// Spends its time in the C++ unwinder, in a destructor that it runs, and in a std::thread.
#include <stdexcept>
#include <thread>

#include "burn.h"

struct Slow {
  Slow() = default;
  Slow(const Slow&) = delete;
  Slow& operator=(const Slow&) = delete;
  APART ~Slow() { burn_ms(60); }
};

APART void fail() { throw std::runtime_error("no"); }

APART void fail_slowly() {
  const Slow slow;
  fail();
}

APART bool survive(void (*work)()) {
  try {
    work();
  } catch (const std::runtime_error&) {
    return true;
  }
  return false;
}

int main() {
  bool caught = false;
  std::thread([&] { caught = survive(fail_slowly); }).join();
  for (const long end = cpu_us() + 200000; cpu_us() < end;) {
    for (int turn = 0; turn < 5000; ++turn) caught &= survive(fail);
  }
  return caught ? 0 : 1;
}
