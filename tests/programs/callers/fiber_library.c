/* A round-robin fiber library that is built without the plugin. */
#include <stdlib.h>
#include <ucontext.h>

enum { kMostFibers = 8, kStackSize = 32 << 10 };

static struct {
  ucontext_t context;
  void (*body)(void);
} fibers[kMostFibers];
static ucontext_t scheduler;
static int count, running;

static void start(void) {
  fibers[running].body();
  fibers[running].body = NULL;
}

void task_add(void (*body)(void)) {
  ucontext_t* context = &fibers[count].context;
  fibers[count++].body = body;
  getcontext(context);
  context->uc_stack.ss_sp = malloc(kStackSize);
  context->uc_stack.ss_size = kStackSize;
  context->uc_link = &scheduler;
  makecontext(context, start, 0);
}

void task_pause(void) { swapcontext(&fibers[running].context, &scheduler); }

void task_run_all(void) {
  for (int alive = 1; alive;) {
    alive = 0;
    for (running = 0; running < count; running++) {
      if (fibers[running].body == NULL) continue;
      alive = 1;
      swapcontext(&scheduler, &fibers[running].context);
    }
  }
  count = 0;
}
