// Each of main.c, library.c and relay.c may be built in a different way.
#pragma once

#ifdef __clang__
#define KEEP __attribute__((noinline, disable_tail_calls))
#else
#define KEEP __attribute__((noipa, optimize("no-optimize-sibling-calls")))
#endif

enum { kRounds = 1000, kThreads = 3 };

typedef void (*Action)(void);

void library_work(Action back);
void library_leaf(void);
// The last arguments go on the stack, so this call is made from lower down than its siblings.
long library_wide(long a, long b, long c, long d, long e, long f, long g, long h, long i);
void relay(Action action);
