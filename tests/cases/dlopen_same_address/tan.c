#define NOINLINE __attribute__((noinline))
static volatile long sink;

NOINLINE void tan_leaf(void) { sink++; }

NOINLINE long tan_run(int n) {
  for (int i = 0; i < n; i++) tan_leaf();
  return sink;
}
