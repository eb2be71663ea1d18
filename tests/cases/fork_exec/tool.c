#define NOINLINE __attribute__((noinline))
static volatile long sink;

NOINLINE void tool_leaf(void) { sink++; }
NOINLINE void tool_work(void) {
  for (int i = 0; i < 8; i++) tool_leaf();
  sink++;
}

int main(void) {
  tool_work();
  return sink;
}
