#include "runtime/cpu.h"

#include <sys/auxv.h>

#include "runtime/system.h"

// In entry_points.S.
extern "C" {
void arcprof_keeping_neon(void (*function)(void*), void* argument);
void arcprof_keeping_sve(void (*function)(void*), void* argument);
}

namespace arcprof::runtime::cpu {
namespace {

using Instruction = std::uint32_t;

constexpr Instruction kSystemCall = 0xd4000001;  // svc #0

// Both are first asked for while the runtime starts, when it may still call libc freely.
template <unsigned long Type>
std::uint64_t from_kernel() {
  static std::uint64_t known = 0;
  if (read_once(known) == 0) __atomic_store_n(&known, getauxval(Type), __ATOMIC_RELAXED);
  return read_once(known);
}

bool has_sve() { return (from_kernel<AT_HWCAP>() & HWCAP_SVE) != 0; }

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

const Instruction* code_at(std::uint64_t address) {
  return reinterpret_cast<const Instruction*>(address);
}

// False for a word that only looks like an address, and once a library is gone.
bool has_code_before(std::uint64_t pc) {
  return pc % sizeof(Instruction) == 0 && is_readable(pc - 8);
}

// The third instruction of each hook is `cbz token, 1f`, and label 1 is its end. What follows tells
// it from the compiler's own code: mrs x16, tpidr_el0; adrp x17, or the adr that a linker made of
// it.
const Instruction* end_of_hook(const Instruction* test) {
  const bool is_hook =
      test[0] >> 24 == 0xb4 && test[1] == 0xd53bd050 && (test[2] & 0x1f00001f) == 0x10000011;
  return is_hook ? test + (test[0] >> 5 & 0x7ffff) : nullptr;
}

}  // namespace

std::uint64_t page_size() { return from_kernel<AT_PAGESZ>(); }

// The kernel clears the predicates, and all but 128 bits of each SVE register. The program may have
// arguments or results there.
long system_call(long number, long a, long b, long c, long d, long e, long f) {
  SystemCall call{number, {a, b, c, d, e, f}};
  if (has_sve()) {
    arcprof_keeping_sve(enter_kernel, &call);
  } else {
    enter_kernel(&call);
  }
  return call.number_then_result;
}

void keeping_vector_state(void (*function)(void*), void* argument) {
  (has_sve() ? arcprof_keeping_sve : arcprof_keeping_neon)(function, argument);
}

void keeping_vector_state(VectorState& /*area*/, void (*function)(void*), void* argument) {
  keeping_vector_state(function, argument);
}

void read_registers(const ucontext_t& context, std::uint64_t (&registers)[17]) {
  for (int number = 19; number <= 30; ++number) {
    registers[number - 19] = context.uc_mcontext.regs[number];
  }
  registers[kStackPointer] = context.uc_mcontext.sp;
  registers[kProgramCounter] = context.uc_mcontext.pc;
}

// A sample names the instruction after the one that took the time. So the hook's first instruction
// is not its own, and the one that follows it is.
bool is_in_hook(std::uint64_t pc, std::uint64_t start, std::uint64_t end) {
  constexpr int kLongestHook = 20;
  const Instruction* here = code_at(pc);
  for (const Instruction* test = here + 1; test >= code_at(start) && here - test <= kLongestHook;
       --test) {
    if (code_at(end) - test < 3) continue;
    if (const Instruction* last = end_of_hook(test)) return here <= last;
  }
  return false;
}

bool has_left_kernel(const ucontext_t& context) {
  const std::uint64_t pc = context.uc_mcontext.pc;
  return has_code_before(pc) && follows_system_call(pc);
}

bool is_signal_return(std::uint64_t return_address) {
  const std::uint64_t pc = without_signature(return_address);
  constexpr Instruction kLoadNumber = 0xd2800008 | SYS_rt_sigreturn << 5;  // mov x8, #number
  return has_code_before(pc + 8) && code_at(pc)[0] == kLoadNumber && code_at(pc)[1] == kSystemCall;
}

bool follows_call(std::uint64_t pc) {
  if (!has_code_before(pc)) return false;
  const Instruction last = code_at(pc)[-1];
  return last >> 26 == 0x25 || (last & 0xfffffc1f) == 0xd63f0000;  // bl, blr
}

bool follows_system_call(std::uint64_t pc) { return code_at(pc)[-1] == kSystemCall; }

}  // namespace arcprof::runtime::cpu
