// Calls of the C and C++ libraries, among them those that the code generator adds or removes.
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <string>

#define FRAME extern "C" __attribute__((noinline))

namespace {
char from[4096];
char to[4096];
volatile std::size_t length = 100;
volatile double number = 0.5;
void* volatile block;
volatile long sink;

__attribute__((always_inline)) inline void keep(long value) { sink = value; }
}  // namespace

template <int... kSizes>
__attribute__((always_inline)) inline void move_each_size() {
  const auto barrier = [] { asm volatile("" : : "r"(from), "r"(to) : "memory"); };
  ((std::memcpy(to, from, kSizes), barrier()), ...);
  ((std::memmove(to, to + length % 2, kSizes), barrier()), ...);
  ((std::memset(to, 0, kSizes), barrier()), ...);
  ((keep(std::memcmp(to, from, kSizes)), barrier()), ...);
  ((keep(std::memcmp(to, from, kSizes) == 0 ? 1 : 2), barrier()), ...);
}

FRAME void fixed_sizes() {
  move_each_size<3, 8, 15, 16, 31, 32, 33, 64, 127, 128, 129, 256, 257, 3000>();
}

FRAME void other_sizes() {
  std::memcpy(to, from, length);
  sink = static_cast<long>(std::strlen(from));
  std::memset(to, 1, length);
}

FRAME void allocate() {
  block = std::malloc(length);
  std::free(block);
  std::string text(length, 'x');
  block = text.data();
}

FRAME void format() { sink = std::snprintf(to, sizeof to, "%g %g", number, number); }
FRAME void compute() { number = std::sin(number) + std::floor(number) + std::sqrt(number); }

int main() {
  for (int round = 0; round < 1000; ++round) {
    fixed_sizes();
    other_sizes();
    allocate();
    compute();
    format();
  }
  std::puts(to);
}
