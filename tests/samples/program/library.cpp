#include <cstdlib>

namespace shapes {

volatile int sink;

// Short enough to be counted without being timed.
[[gnu::noinline]] void hot(int value) { sink = value; }

[[gnu::noinline]] void timed(int rounds) {
  for (int round = 0; round < rounds; ++round) hot(round);
}

// Spends its time in libc.
[[gnu::noinline]] void parse(int rounds) {
  for (int round = 0; round < rounds; ++round)
    sink = static_cast<int>(std::strtod("12345.678901234567", nullptr));
}

}  // namespace shapes
