static volatile long sink;

__attribute__((noinline)) static void private_leaf(void) { sink++; }

long library_run(void) {
  for (int i = 0; i < 100; i++) private_leaf();
  return sink;
}
