/* For programs that are profiled with arcprof. They build and run the same without it. */
#ifndef ARCPROF_ARCPROF_H
#define ARCPROF_ARCPROF_H

/* Keeps hooks out of a function. Its time still shows, through samples. */
#ifdef __clang__
#define ARCPROF_NO_INSTRUMENT __attribute__((no_profile_instrument_function))
#else
#define ARCPROF_NO_INSTRUMENT
#endif

/* Call this in an instrumented function as soon as a hand-written stack switch has come back to it,
 * on any thread. Calls that follow then get that function as their caller. swapcontext and longjmp
 * need no such call. It leaves only a mark for the pass, and no instruction. */
static __inline__ __attribute__((always_inline)) void arcprof_stack_switched(void) {
  __asm__ __volatile__("/* arcprof: stack switched */");
}

#endif
