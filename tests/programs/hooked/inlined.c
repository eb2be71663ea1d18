// What the optimiser makes of functions: inlined copies, specialised copies, and tail calls.
static volatile long sink;

__attribute__((noinline)) void leaf(void) { sink++; }

static inline __attribute__((always_inline)) void inner(void) {
  leaf();
  sink++;
}

static inline __attribute__((always_inline)) void outer(void) {
  inner();
  inner();
  leaf();
  sink++;
}

__attribute__((noinline)) static void specialised(long factor, long unused) {
  (void)unused;
  sink *= factor;
}

__attribute__((noinline)) void descend(int depth) {
  outer();
  if (depth > 0) descend(depth - 1);
  specialised(3, sink);
  sink++;
}

int main(void) {
  for (int round = 0; round < 100; round++) descend(9);
  return 0;
}
