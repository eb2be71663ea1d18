#define NOINLINE __attribute__((noinline))
static volatile long sink;

NOINLINE void plug_leaf(void) { sink++; }

NOINLINE long plug_run(int n) {
  for (int i = 0; i < n; i++) plug_leaf();
  return sink;
}
