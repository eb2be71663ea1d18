#define NOINLINE __attribute__((noinline))
static volatile long sink;

static NOINLINE void helper(void) { sink++; }

NOINLINE long east(void) {
  for (int i = 0; i < 37; i++) helper();
  return sink;
}
