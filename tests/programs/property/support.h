// What the generated functions of the property test are made from. All is inlined, even at -O0, so
// that the profile holds the generated functions and nothing else.
#pragma once

#include <setjmp.h>

#define INLINE __attribute__((always_inline)) inline
#define GENERATED __attribute__((noinline))

// Ends each function, since after a tail call the profile may name the caller's caller.
#define KEEP_FRAME() __asm__ volatile("" ::: "memory")

constexpr int kMostFunctions = 64;
constexpr int kRoot = kMostFunctions;  // the caller of a thread's first function

struct Thread {
  long arcs[kMostFunctions + 1][kMostFunctions];  // by caller and callee
  unsigned random;
  int fuel;  // how many more functions may make calls in this round
  bool may_spawn;
};

struct Thrown {};

// What a function needs to know of the frames above it. Each callee gets its own copy.
struct Frame {
  Thread* thread;
  int nearest_instrumented;
  bool may_throw;
  jmp_buf* landing;

  INLINE void count_call_of(int function) {
    thread->arcs[nearest_instrumented][function]++;
    nearest_instrumented = function;
  }

  INLINE bool out_of_fuel() const { return --thread->fuel < 0; }

  INLINE unsigned random_below(unsigned limit) const {
    thread->random = thread->random * 1664525U + 1013904223U;
    return (thread->random >> 8) % limit;
  }

  INLINE bool chance(unsigned percent) const { return random_below(100) < percent; }

  INLINE Frame catching() const { return {thread, nearest_instrumented, true, landing}; }

  INLINE Frame landing_at(jmp_buf& buffer) const {
    return {thread, nearest_instrumented, may_throw, &buffer};
  }

  // A jump must not skip a destructor or leave a handler.
  INLINE Frame without_jumps() const { return {thread, nearest_instrumented, may_throw, nullptr}; }
};

using Function = void (*)(Frame);

// Makes a call as its scope ends, by a return or by an exception.
struct CallOnExit {
  Function function;
  const Frame& frame;

  INLINE ~CallOnExit() { function({frame.thread, frame.nearest_instrumented, false, nullptr}); }
};

// The generated table of all functions that other modules can call.
extern const Function kFunctions[];
extern const unsigned kFunctionCount;

// Runs a function on a short thread of its own, and waits for it.
void run_on_new_thread(Function function, unsigned seed);
