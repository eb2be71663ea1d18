// The aarch64 part of runtime/base/cpu.h, which explains each name.
#pragma once

#include <elf.h>

#include <cstdint>

#include "arcprof/internal/abi.h"

namespace arcprof::runtime::cpu {

inline constexpr std::uint32_t kMachine = EM_AARCH64;
inline constexpr bool kUsesEdgeCache = false;
inline constexpr bool kIsOftenEmulated = true;
inline constexpr char kVdsoClock[] = "__kernel_clock_gettime";
inline constexpr char kClockSource[] = "arch_sys_counter\n";

inline constexpr std::uint64_t kPageSize = 4096;
std::uint64_t page_size();

inline constexpr int kFramePointer = 10;
// An excerpt holds x19 to x30, and then these.
inline constexpr int kStackPointer = 12;
inline constexpr int kProgramCounter = 13;
inline constexpr int kSignatureBits = 14;  // which bits of a return address are not the address
inline constexpr std::uint64_t kReturnAddressReach = 384;  // below saved and variadic registers
inline std::uint64_t link_register(const std::uint64_t (&registers)[17]) { return registers[11]; }

// How many bits a signature takes depends on the kernel. Without the extension this does nothing.
inline std::uint64_t without_signature(std::uint64_t return_address) {
  register std::uint64_t x30 asm("x30") = return_address;
  asm("xpaclri" : "+r"(x30));
  return x30;
}

// GCC puts the frame record below the function's variables, so the caller's record is the bound.
// A caller without a frame pointer may have left anything there.
inline std::uint64_t top_of_frame(std::uint64_t place) {
  constexpr std::uint64_t kLargestFrame = 8 << 10;
  const std::uint64_t callers_record = reinterpret_cast<const std::uint64_t*>(place)[-1];
  return callers_record - place <= kLargestFrame ? callers_record : place;
}

bool is_off_frame_chain(std::uint64_t place, std::uint64_t other);

struct VectorState {};  // its size varies, so it goes on the stack

long system_call(long number, long a = 0, long b = 0, long c = 0, long d = 0, long e = 0,
                 long f = 0);

inline std::uint64_t thread_pointer() {
  return reinterpret_cast<std::uint64_t>(__builtin_thread_pointer());
}

// Like rdtsc it does not wait for earlier instructions: a barrier would cost more than it mends.
inline std::uint64_t read_counter() {
  std::uint64_t ticks = 0;
  asm volatile("mrs %0, cntvct_el0" : "=r"(ticks));
  return ticks;
}

constexpr bool has_invariant_counter() { return true; }

// No plain instruction changes memory in place, so only atomic ones are safe from a handler.
inline void add(std::uint64_t& total, std::uint64_t amount) {
  __atomic_fetch_add(&total, amount, __ATOMIC_RELAXED);
}

inline bool replace(std::uint64_t& value, std::uint64_t expected, std::uint64_t desired) {
  return __atomic_compare_exchange_n(&value, &expected, desired, false, __ATOMIC_RELAXED,
                                     __ATOMIC_RELAXED);
}

inline void call_hooks(abi::Descriptor& descriptor) {
  static constexpr std::uint64_t kReturnAddress = 2;
  asm volatile(
      "mov x16, %0\n"
      "mov x17, %1\n"
      "blr %2\n"
      "blr %3"
      :
      : "r"(&descriptor), "r"(&kReturnAddress), "r"(&arcprof_enter_hook), "r"(&arcprof_leave_hook)
      : "x16", "x17", "x30", "cc", "memory");
}

}  // namespace arcprof::runtime::cpu
