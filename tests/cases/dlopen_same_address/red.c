#define NOINLINE __attribute__((noinline))
static volatile long sink;

NOINLINE void red_leaf(void) { sink++; }

NOINLINE long red_run(int n) {
  for (int i = 0; i < n; i++) red_leaf();
  return sink;
}
