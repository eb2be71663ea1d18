// Everything that the runtime knows about the processor.
#pragma once

#include <ucontext.h>

#include <cstdint>

#include "arcprof/abi.h"

// In entry_points.S.
extern "C" {
void arcprof_enter_hook();
void arcprof_leave_hook();
void arcprof_resume_hook();
void arcprof_site_hook();
void arcprof_sigaction_return();
}

namespace arcprof::runtime::cpu {

inline constexpr std::uint64_t kPageSize = 4096;  // the smallest that the machine may have
constexpr std::uint64_t page_size() { return kPageSize; }

inline constexpr int kStackPointer = 7;  // DWARF register numbers
inline constexpr int kProgramCounter = 16;

inline long system_call(long number, long a = 0, long b = 0, long c = 0, long d = 0, long e = 0,
                        long f = 0) {
  register long r10 asm("r10") = d;
  register long r8 asm("r8") = e;
  register long r9 asm("r9") = f;
  asm volatile("syscall"
               : "+a"(number)
               : "D"(a), "S"(b), "d"(c), "r"(r10), "r"(r8), "r"(r9)
               : "rcx", "r11", "memory");
  return number;
}

inline std::uint64_t thread_pointer() {
  return reinterpret_cast<std::uint64_t>(__builtin_thread_pointer());
}

inline std::uint64_t read_counter() { return __builtin_ia32_rdtsc(); }
bool has_invariant_counter();

// These two are single instructions, so a signal handler on the same thread cannot split them.
// They are not atomic between threads.
inline void add(std::uint64_t& total, std::uint64_t amount) {
  asm volatile("addq %1, %0" : "+m"(total) : "er"(amount));
}

inline bool replace(std::uint64_t& value, std::uint64_t expected, std::uint64_t desired) {
  bool replaced = false;
  asm volatile("cmpxchgq %3, %1" : "=@ccz"(replaced), "+m"(value), "+a"(expected) : "r"(desired));
  return replaced;
}

// Enters and leaves a function as instrumented code would, off the fast path.
inline void call_hooks(abi::Descriptor& descriptor) {
  static constexpr std::uint64_t kReturnAddress = 2;
  asm volatile(
      "leaq -128(%%rsp), %%rsp\n"
      "movq %0, %%r10\n"
      "movq %1, %%r11\n"
      "call arcprof_enter_hook\n"
      "call arcprof_leave_hook\n"
      "leaq 128(%%rsp), %%rsp"
      :
      : "r"(&descriptor), "r"(&kReturnAddress)
      : "r10", "r11", "memory");
}

// Runs code that may use vector registers, such as libc's. One thread at a time.
void keeping_vector_state(void (*function)(void*), void* argument);

void read_registers(const ucontext_t& context, std::uint64_t (&by_dwarf_number)[17]);

// Whether the instruction at `pc`, in a function's code from `start` to `end`, is of an inline
// hook.
bool is_in_hook(std::uint64_t pc, std::uint64_t start, std::uint64_t end);
bool follows_call(std::uint64_t pc);  // a direct one, or one through the GOT
bool follows_system_call(std::uint64_t pc);
bool has_left_kernel(const ucontext_t& context);  // by a system call's return
bool is_signal_return(std::uint64_t return_address);

}  // namespace arcprof::runtime::cpu
