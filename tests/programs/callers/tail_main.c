/* Tail calls across three modules. The argument chooses what runs. */
#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tail.h"

volatile long sink;
static jmp_buf landing;

NOINLINE void leaf(long turns) {
  for (long turn = 0; turn < turns; turn++) sink += turn;
}
NOINLINE void after(void) { sink++; }

NOINLINE void long_command(void) { second(20000000); }
NOINLINE void short_command(void) { second(1); }
NOINLINE void sorting_command(int* pair) { sort_pair(pair); }

static void (*volatile handler)(long) = leaf;
NOINLINE void dispatch(long turns) { handler(turns); }
NOINLINE void seldom_dispatch(long turns) {
  if (turns < 0) handler(turns);
}

NOINLINE void give_up(void) { longjmp(landing, 1); }
NOINLINE void failing_command(void) { fail(); }
NOINLINE void survive(void) {
  if (setjmp(landing) == 0) failing_command();
}

NOINLINE long ping(long hops) { return hops == 0 ? 0 : pong(hops - 1); }

/* Each hop abandons another chain on its way. */
NOINLINE long risky_ping(long hops) {
  survive();
  return hops == 0 ? 0 : risky_pong(hops - 1);
}

NOINLINE long wide_ping(long hops, long b, long c, long d, long e, long f, long g) {
  return hops == 0 ? b + c + d + e + f + g : wide_pong(hops - 1, b, c, d, e, f, g);
}

/* Its buffer is off the stack by the time that it recurses. */
NOINLINE long buffered(long depth) {
  {
    char text[4096];
    sink += snprintf(text, sizeof text, "%ld", depth);
  }
  return descend(depth);
}

static void commands(void) {
  long_command();
  for (int round = 0; round < 10000; round++) {
    int pair[] = {2, 1};
    short_command();
    after();
    sorting_command(pair);
    survive();
    second(1);
    after();
  }
  dispatch(1000);
  seldom_dispatch(sink & 1);
}

int main(int count, char** arguments) {
  if (count > 1 && strcmp(arguments[1], "chains") == 0) {
    printf("%ld %ld %ld %ld\n", ping(200000), risky_ping(40000),
           wide_ping(200000, 1, 2, 3, 4, 5, 6), buffered(500));
    after();
  } else {
    commands();
  }
  return 0;
}
