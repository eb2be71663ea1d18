// Uses what format version 2 added: a window, a region and a timeline.
#include <arcprof/arcprof.h>
#include <unistd.h>

namespace shapes {
void timed(int rounds);
void parse(int rounds);
}  // namespace shapes

[[gnu::noinline]] void nap() { usleep(20'000); }

int main() {
  shapes::timed(1'000);
  arcprof_reset();
  for (int round = 0; round < 40; ++round) {
    ARCPROF_REGION("round");
    shapes::timed(500'000);
  }
  arcprof_stop();
  shapes::timed(7);
  arcprof_start();
  shapes::parse(200'000);
  nap();
}
