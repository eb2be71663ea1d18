#include "hooked.h"

static volatile long sink;

KEEP void library_leaf(void) { sink++; }

KEEP static void library_private(void) { library_leaf(); }

KEEP void library_work(Action back) {
  library_private();
  back();
  library_leaf();
}

KEEP long library_wide(long a, long b, long c, long d, long e, long f, long g, long h, long i) {
  return a + b + c + d + e + f + g + h + i;
}

__attribute__((constructor)) KEEP static void library_start(void) { library_private(); }
__attribute__((destructor)) KEEP static void library_end(void) { library_private(); }
