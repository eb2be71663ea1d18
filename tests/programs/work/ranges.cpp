// The loops of C++.
#include <initializer_list>

static volatile int sink;

static void add_all(std::initializer_list<int> values) {
  for (const int value : values) {
    if (value < 0) {
      sink = 0;
    }
    sink = sink + value;
  }
  for (const int value : values) sink = sink - value;
}

int main() {
  for (int round = 0; round < 7; ++round) {
    add_all({round, 2, 3});
  }
  int left = 5;
  do {
    add_all({});
  } while (--left != 0);
  while (true)
    if (++left == 9) break;
  return 0;
}
