#include <cstdio>

#define PLAIN extern "C" __attribute__((noinline))
static volatile long sink;
extern "C" void lib_outer(void (*job)());

PLAIN void failing_job() {
  sink++;
  throw 1;
}
PLAIN void recovered() { sink++; }

PLAIN void attempt() {
  try {
    lib_outer(failing_job);
  } catch (int) {
    recovered();
  }
  sink++;
}

int main() {
  for (int i = 0; i < 500; i++) attempt();
  std::printf("%ld\n", sink);
}
