#define NOINLINE __attribute__((noinline))
static volatile long sink;

static NOINLINE void helper(void) { sink++; }

NOINLINE long north(void) {
  for (int i = 0; i < 11; i++) helper();
  return sink;
}
