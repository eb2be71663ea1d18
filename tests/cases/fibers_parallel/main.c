#include <pthread.h>
#include <semaphore.h>
#include <stdio.h>
#include <ucontext.h>

#define NOINLINE __attribute__((noinline))
static volatile long sink;
enum { THREADS = 4, FIBERS = 8, STEPS = 200 };

static struct fiber {
  ucontext_t context;
  ucontext_t* scheduler;
  sem_t turn[THREADS];
  int done;
  char stack[16 << 10];
} fibers[FIBERS];

NOINLINE void leaf(void) { asm volatile(""); }
NOINLINE void tidy(void) { asm volatile(""); }

NOINLINE void yield(struct fiber* self) {
  swapcontext(&self->context, self->scheduler);
  sink++;
}
NOINLINE void step(struct fiber* self) {
  for (int i = 0; i < 250; i++) leaf();
  yield(self);
  for (int i = 0; i < 250; i++) leaf();
  sink++;
}
NOINLINE void body(int id) {
  for (int i = 0; i < STEPS; i++) step(&fibers[id]);
  fibers[id].done = 1;
  setcontext(fibers[id].scheduler);
}

NOINLINE void run(struct fiber* fiber) {
  ucontext_t scheduler;
  fiber->scheduler = &scheduler;
  swapcontext(&scheduler, &fiber->context);
  fiber->scheduler = NULL;
}

NOINLINE void* worker(void* argument) {
  long self = (long)argument;
  for (long round = self; round <= STEPS; round += THREADS) {
    for (int id = 0; id < FIBERS; id++) {
      while (sem_wait(&fibers[id].turn[self]) != 0) continue;
      run(&fibers[id]);
      sem_post(&fibers[id].turn[(self + 1) % THREADS]);
      tidy();
    }
  }
  return NULL;
}

int main(void) {
  for (int id = 0; id < FIBERS; id++) {
    struct fiber* fiber = &fibers[id];
    for (int i = 0; i < THREADS; i++) sem_init(&fiber->turn[i], 0, i == 0);
    getcontext(&fiber->context);
    fiber->context.uc_stack = (stack_t){.ss_sp = fiber->stack, .ss_size = sizeof fiber->stack};
    makecontext(&fiber->context, (void (*)(void))body, 1, id);
  }
  pthread_t threads[THREADS];
  for (long i = 0; i < THREADS; i++) pthread_create(&threads[i], NULL, worker, (void*)i);
  for (int i = 0; i < THREADS; i++) pthread_join(threads[i], NULL);
  int done = 0;
  for (int id = 0; id < FIBERS; id++) done += fibers[id].done;
  printf("%d\n", done);
  return 0;
}
