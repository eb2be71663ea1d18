static volatile double sink;

__attribute__((noinline)) static void add(long turns) {
  for (long turn = 0; turn < turns; turn++) sink += (double)turn;
}

void work(long turns) {
  add(turns);
  sink = 0;
}
