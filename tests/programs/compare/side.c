// Compiled twice, as east/side.c and as west/side.c.
#ifndef SIDE
#define SIDE east
#endif

static volatile int sink;

__attribute__((noinline)) static void helper(void) { sink++; }

void SIDE(int times) {
  for (int count = 0; count < times; count++) helper();
}
