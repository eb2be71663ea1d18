#define NOINLINE __attribute__((noinline))
static volatile long sink;

NOINLINE void leaf(void) { sink++; }
NOINLINE void finish(void) { sink++; }

NOINLINE void* inner(void* unused) {
  for (int i = 0; i < 100; i++) leaf();
  return unused;
}

NOINLINE void outer(void (*job)(void)) {
  job();
  finish();
  sink++;
}
