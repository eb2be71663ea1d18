#define NOINLINE __attribute__((noinline))
static volatile long sink;

static NOINLINE void lib_step(void (*visit)(int), int i) {
  visit(i);
  sink++;
}

NOINLINE void lib_walk(void (*visit)(int), int n) {
  for (int i = 0; i < n; i++) lib_step(visit, i);
  sink++;
}
