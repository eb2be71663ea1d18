#define NOINLINE __attribute__((noinline))
static volatile long sink;

static NOINLINE void helper(void) { sink++; }

NOINLINE long south(void) {
  for (int i = 0; i < 23; i++) helper();
  return sink;
}
