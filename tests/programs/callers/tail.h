#pragma once

#define NOINLINE __attribute__((noinline))

extern volatile long sink;

void leaf(long turns);
void second(long turns);
void third(long turns);
void sort_pair(int* pair);
void fail(void);
void give_up(void);
long ping(long hops);
long pong(long hops);
long pang(long hops);
long risky_ping(long hops);
long risky_pong(long hops);
long wide_ping(long hops, long b, long c, long d, long e, long f, long g);
long wide_pong(long hops, long b, long c, long d, long e, long f, long g);
long buffered(long depth);
long descend(long depth);
