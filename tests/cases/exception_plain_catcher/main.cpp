#include <cstdio>

#define PLAIN extern "C" __attribute__((noinline))
static volatile long sink;
extern "C" void plain_relay(void (*job)());
extern "C" int plain_try(void (*job)(), void (*recover)());

PLAIN void thrower() { throw 1; }
PLAIN void recover() { sink++; }
PLAIN void after() { sink++; }

// Its handler does not match, so the exception only passes through.
PLAIN void job() {
  try {
    plain_relay(thrower);
  } catch (const char*) {
    sink++;
  }
}

int main() {
  int caught = 0;
  for (int i = 0; i < 300; i++) {
    caught += plain_try(job, recover);
    after();
  }
  std::printf("%d\n", caught);
}
