#define NOINLINE __attribute__((noinline))
static volatile long sink;

static NOINLINE void helper(void) { sink++; }

NOINLINE long west(void) {
  for (int i = 0; i < 53; i++) helper();
  return sink;
}
