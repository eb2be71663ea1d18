#include <stdlib.h>

#include "tail.h"

static int compare(const void* a, const void* b) { return *(const int*)a - *(const int*)b; }

void second(long turns) { third(turns); }
void sort_pair(int* pair) { qsort(pair, 2, sizeof *pair, compare); }
void fail(void) { give_up(); }
long pong(long hops) { return pang(hops); }
long risky_pong(long hops) { return risky_ping(hops); }

long wide_pong(long hops, long b, long c, long d, long e, long f, long g) {
  return wide_ping(hops, b, c, d, e, f, g);
}

long descend(long depth) { return depth == 0 ? 0 : 1 + buffered(depth - 1); }
