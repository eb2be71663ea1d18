// Ways to spend CPU time that profilers are known to misplace.
#include <pthread.h>
#include <setjmp.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "stopwatch.h"

FRAME void work(int ms) { BURN_MS(ms); }

FRAME void often(void) {
  for (int call = 0; call < 20; call++) work(1);
}

FRAME void once(void) { work(80); }

FRAME void uneven(void) {
  MEASURE("often", often());
  MEASURE("once", once());
}

FRAME void serve(int ms) {
  if (ms != 0) BURN_MS(ms);
  __asm__ volatile("");
}

FRAME void hammer(void) {
  for (int call = 0; call < 200000; call++) serve(0);
}

FRAME void lean(void) { serve(80); }

FRAME void short_for_one_caller(void) {
  hammer();
  MEASURE("lean", lean());
}

FRAME void short_at_first(void) {
  serve(0);
  for (int call = 0; call < 200000; call++) serve(0);
  MEASURE("serve", serve(150));
  BURN_MS(50);
}

FRAME void slow_only_when_untimed(void) {
  serve(1);
  short_at_first();
}

FRAME void descend(int depth) {
  BURN_MS(2);
  if (depth > 1) descend(depth - 1);
}

void pong(int depth);

FRAME void ping(int depth) {
  MEASURE("in_ping", BURN_MS(6));
  pong(depth);
}

FRAME void pong(int depth) {
  MEASURE("in_pong", BURN_MS(2));
  if (depth > 1) ping(depth - 1);
}

FRAME void recursion(void) {
  MEASURE("descend", descend(30));
  MEASURE("ping", ping(10));
}

FRAME void* worker(void* ms) {
  MEASURE("work", work(*(int*)ms));
  return NULL;
}

FRAME void threads(void) {
  int ms[] = {20, 40, 60};
  pthread_t started[3];
  for (int each = 0; each < 3; each++) pthread_create(&started[each], NULL, worker, &ms[each]);
  for (int each = 0; each < 3; each++) pthread_join(started[each], NULL);
}

static jmp_buf landing;

FRAME void fail(void) {
  BURN_MS(10);
  longjmp(landing, 1);
}

FRAME void relay(void) { fail(); }

FRAME void recover(void) {
  if (setjmp(landing) == 0) relay();
  BURN_MS(20);
}

FRAME void unwinding(void) {
  for (int call = 0; call < 3; call++) MEASURE("recover", recover());
}

FRAME void forking(void) {
  work(60);
  if (fork() == 0) {
    serve(30);
    exit(0);
  }
  wait(NULL);
}

FRAME void light(void) { SPIN(300); }

FRAME void heavy(void) { SPIN(900); }

FRAME void short_calls(void) {
  for (int call = 0; call < 300000; call++) {
    light();
    heavy();
  }
}

FRAME void nothing(void) { __asm__ volatile(""); }

FRAME void chatter(void) {
  for (int call = 0; call < 3000000; call++) nothing();
}

FRAME void empty_calls(void) {
  MEASURE("chatter", chatter());
  MEASURE("work", work(50));
}

FRAME void brief(void) {
  for (int call = 0; call < 1000; call++) light();
}

FRAME void lines(void) {
  BURN_MS(50);   // a quarter
  BURN_MS(150);  // three quarters
}

int main(int argc, char** argv) {
  SCENARIO(uneven)
  SCENARIO(short_for_one_caller)
  SCENARIO(short_at_first)
  SCENARIO(slow_only_when_untimed)
  SCENARIO(recursion)
  SCENARIO(threads)
  SCENARIO(unwinding)
  SCENARIO(forking)
  SCENARIO(short_calls)
  SCENARIO(empty_calls)
  SCENARIO(brief)
  SCENARIO(lines)
  return 2;
}
