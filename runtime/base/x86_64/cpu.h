// The x86-64 part of runtime/base/cpu.h, which explains each name.
#pragma once

#include <elf.h>

#include <cstdint>

#include "arcprof/internal/abi.h"

namespace arcprof::runtime::cpu {

inline constexpr std::uint32_t kMachine = EM_X86_64;
inline constexpr bool kUsesEdgeCache = true;
inline constexpr bool kIsOftenEmulated = false;
inline constexpr char kVdsoClock[] = "__vdso_clock_gettime";
inline constexpr char kClockSource[] = "tsc\n";

inline constexpr std::uint64_t kPageSize = 4096;
constexpr std::uint64_t page_size() { return kPageSize; }

inline constexpr int kFramePointer = 6;  // DWARF register numbers
inline constexpr int kStackPointer = 7;
inline constexpr int kProgramCounter = 16;
inline constexpr std::uint64_t kReturnAddressReach = 8;
constexpr std::uint64_t link_register(const std::uint64_t (& /*registers*/)[17]) { return 0; }
constexpr std::uint64_t without_signature(std::uint64_t return_address) { return return_address; }
constexpr std::uint64_t top_of_frame(std::uint64_t place) { return place; }
constexpr bool is_off_frame_chain(std::uint64_t /*place*/, std::uint64_t /*other*/) {
  return false;
}

struct VectorState {
  alignas(64) std::uint8_t bytes[4096];
};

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

// One instruction each, without a lock prefix.
inline void add(std::uint64_t& total, std::uint64_t amount) {
  asm volatile("addq %1, %0" : "+m"(total) : "er"(amount));
}

inline bool replace(std::uint64_t& value, std::uint64_t expected, std::uint64_t desired) {
  bool replaced = false;
  asm volatile("cmpxchgq %3, %1" : "=@ccz"(replaced), "+m"(value), "+a"(expected) : "r"(desired));
  return replaced;
}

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

}  // namespace arcprof::runtime::cpu
