// A comment of the form "runs N" says how often its line runs.
static volatile long sink;
static volatile int rounds = 100;

struct Guard {
  Guard() = default;
  Guard(const Guard&) = delete;
  Guard& operator=(const Guard&) = delete;
  [[gnu::noinline]] ~Guard() { sink = sink + 1; }
};

extern "C" [[gnu::noinline]] void thrower(int round) {
  if (round % 4 == 0) throw int{round};
  sink = sink + 2;  // runs 75
}

extern "C" [[gnu::noinline]] void passer(int round) {
  thrower(round);   // runs 100
  sink = sink + 3;  // runs 75
}

extern "C" [[gnu::noinline]] void cleaner(int round) {
  const Guard guard;
  passer(round);    // runs 100
  sink = sink + 4;  // runs 75
}

int main() {
  for (int round = 0; round < rounds; ++round) {
    try {
      cleaner(round);   // runs 100
      sink = sink + 5;  // runs 75
    } catch (int thrown) {
      sink = thrown;  // runs 25
    }
  }
}
