// Calls of the kernel and of libc, neither of which keeps the vector registers whole.
#include <sys/auxv.h>

#include "runtime/base/cpu.h"
#include "runtime/base/system.h"

// In vector_registers.S.
extern "C" {
void arcprof_keeping_neon(void (*function)(void*), void* argument);
void arcprof_keeping_sve(void (*function)(void*), void* argument);
}

namespace arcprof::runtime::cpu {

// Set by the entry hook. Any other code follows the plain calling convention, which keeps nothing
// in SVE registers across a call, and so is spared the time and the stack that saving them takes.
bool code_uses_sve asm("arcprof_code_uses_sve") = false;

namespace {

// Both are first asked for while the runtime starts, when it may still call libc freely.
template <unsigned long Type>
std::uint64_t from_kernel() {
  static std::uint64_t known = 0;
  if (read_once(known) == 0) __atomic_store_n(&known, getauxval(Type), __ATOMIC_RELAXED);
  return read_once(known);
}

bool must_keep_sve() {
  return (from_kernel<AT_HWCAP>() & HWCAP_SVE) != 0 && read_once(code_uses_sve);
}

struct SystemCall {
  long number_then_result;
  long arguments[6];
};

void enter_kernel(void* opaque) {
  SystemCall& call = *static_cast<SystemCall*>(opaque);
  register long x8 asm("x8") = call.number_then_result;
  register long x0 asm("x0") = call.arguments[0];
  register long x1 asm("x1") = call.arguments[1];
  register long x2 asm("x2") = call.arguments[2];
  register long x3 asm("x3") = call.arguments[3];
  register long x4 asm("x4") = call.arguments[4];
  register long x5 asm("x5") = call.arguments[5];
  asm volatile("svc #0"
               : "+r"(x0)
               : "r"(x8), "r"(x1), "r"(x2), "r"(x3), "r"(x4), "r"(x5)
               : "memory");
  call.number_then_result = x0;
}

}  // namespace

std::uint64_t page_size() { return from_kernel<AT_PAGESZ>(); }

// The kernel clears the predicates, and all but 128 bits of each SVE register. The program may have
// arguments or results there.
long system_call(long number, long a, long b, long c, long d, long e, long f) {
  SystemCall call{number, {a, b, c, d, e, f}};
  if (must_keep_sve()) {
    arcprof_keeping_sve(enter_kernel, &call);
  } else {
    enter_kernel(&call);
  }
  return call.number_then_result;
}

void keeping_vector_state(void (*function)(void*), void* argument) {
  (must_keep_sve() ? arcprof_keeping_sve : arcprof_keeping_neon)(function, argument);
}

void keeping_vector_state(VectorState& /*area*/, void (*function)(void*), void* argument) {
  keeping_vector_state(function, argument);
}

}  // namespace arcprof::runtime::cpu
