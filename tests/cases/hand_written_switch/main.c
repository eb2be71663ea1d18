#include <arcprof/arcprof.h>
#include <stdio.h>

#define NOINLINE __attribute__((noinline))
enum { kRounds = 500, kStackWords = 8192, kSavedRegisters = 6 };
static volatile long sink;
static void *scheduler, *fiber;
static _Alignas(16) void* stack[kStackWords];

__attribute__((naked)) static void switch_stacks(void** from, void* to) {
  __asm__(
      "push %rbp; push %rbx; push %r12; push %r13; push %r14; push %r15\n"
      "mov %rsp, (%rdi); mov %rsi, %rsp\n"
      "pop %r15; pop %r14; pop %r13; pop %r12; pop %rbx; pop %rbp; ret");
}

NOINLINE void leaf(void) { sink++; }
ARCPROF_NO_INSTRUMENT NOINLINE void left_out(void) { sink++; }

// Both sides call the same hot leaf, so nothing but the mark can tell whose call it is.
NOINLINE void worker(void) {
  for (int i = 0; i < kRounds; i++) leaf();
  for (;;) {
    switch_stacks(&fiber, scheduler);
    arcprof_stack_switched();
    leaf();
    leaf();
  }
}

int main(void) {
  stack[kStackWords - 2] = (void*)worker;
  fiber = (void*)&stack[kStackWords - 2 - kSavedRegisters];
  for (int i = 0; i <= kRounds; i++) {
    switch_stacks(&scheduler, fiber);
    arcprof_stack_switched();
    leaf();
  }
  left_out();
  printf("%ld\n", sink);
  return 0;
}
