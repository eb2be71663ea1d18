#include <arcprof/arcprof.h>
#include <stdio.h>

#define NOINLINE __attribute__((noinline))
enum { kRounds = 500, kStackWords = 8192 };
static volatile long sink;
static void *scheduler, *fiber;
static _Alignas(16) void* stack[kStackWords];

// A stack at rest holds the saved registers, and then the address at which it goes on.
#ifdef __aarch64__
enum { kSavedRegisters = 11, kSpareWords = 0 };
__attribute__((naked)) static void switch_stacks(void** from, void* to) {
  __asm__(
      "stp x19, x20, [sp, #-96]!; stp x21, x22, [sp, #16]; stp x23, x24, [sp, #32]\n"
      "stp x25, x26, [sp, #48]; stp x27, x28, [sp, #64]; stp x29, x30, [sp, #80]\n"
      "mov x2, sp; str x2, [x0]; mov sp, x1\n"
      "ldp x29, x30, [sp, #80]; ldp x27, x28, [sp, #64]; ldp x25, x26, [sp, #48]\n"
      "ldp x23, x24, [sp, #32]; ldp x21, x22, [sp, #16]; ldp x19, x20, [sp], #96; ret");
}
#else
enum { kSavedRegisters = 6, kSpareWords = 1 };
__attribute__((naked)) static void switch_stacks(void** from, void* to) {
  __asm__(
      "push %rbp; push %rbx; push %r12; push %r13; push %r14; push %r15\n"
      "mov %rsp, (%rdi); mov %rsi, %rsp\n"
      "pop %r15; pop %r14; pop %r13; pop %r12; pop %rbx; pop %rbp; ret");
}
#endif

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
  stack[kStackWords - kSpareWords - 1] = (void*)worker;
  fiber = (void*)&stack[kStackWords - kSpareWords - 1 - kSavedRegisters];
  for (int i = 0; i <= kRounds; i++) {
    switch_stacks(&scheduler, fiber);
    arcprof_stack_switched();
    leaf();
  }
  left_out();
  printf("%ld\n", sink);
  return 0;
}
