/* Fibers whose switch lies in fiber_library.c. The light ones start first. */
#include <stdlib.h>

#define NOINLINE __attribute__((noinline))

void task_add(void (*body)(void));
void task_pause(void);
void task_run_all(void);

static volatile unsigned long sink;

NOINLINE static void tick(void) { sink++; }

static int compare(const void* a, const void* b) { return *(const int*)a - *(const int*)b; }

/* Both fibers run this, and its calls are many and short before it first pauses. */
NOINLINE static void shared(int ticks) {
  for (int round = 0; round < 10; round++) {
    for (int left = ticks; left > 0; left--) tick();
    task_pause();
  }
  sink++;
}

/* These two compute in their own code, where no hook follows the switch. */
static void light(void) {
  shared(100);
  for (int round = 0; round < 50; round++) {
    int pair[] = {2, 1};
    task_pause();
    qsort(pair, 2, sizeof *pair, compare);
    for (int turn = 0; turn < 200000; turn++) sink = sink * 31 + 1;
  }
}

static void heavy(void) {
  shared(300);
  for (int round = 0; round < 50; round++) {
    task_pause();
    /* Rounds of one length could keep step with the kernel's tick. */
    for (int turn = 0; turn < 1000000 * (1 + round % 7); turn++) sink = sink * 31 + 2;
  }
}

int main(void) {
  for (int round = 0; round < 100; round++) tick();
  task_add(light);
  task_add(heavy);
  task_run_all();
  for (int round = 0; round < 100; round++) tick();
  return 0;
}
