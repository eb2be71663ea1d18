#define PLAIN extern "C" __attribute__((noinline))
static volatile long sink;

PLAIN void lib_inner(void (*job)()) {
  job();
  sink++;
}
PLAIN void lib_outer(void (*job)()) {
  lib_inner(job);
  sink++;
}
