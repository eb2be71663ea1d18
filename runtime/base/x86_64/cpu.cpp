#include "runtime/base/cpu.h"

#include <cpuid.h>

#include <cstddef>

#include "runtime/base/system.h"

namespace arcprof::runtime::cpu {
namespace {

using Byte = std::uint8_t;

// The parts of XSAVE's state that libc may change: x87, SSE, AVX, AVX-512, and APX's r16 to r31.
// The processor leaves out those that it lacks.
constexpr unsigned kVectorComponents = 0xe7 | 1U << 19;

bool has_xsave() {
  static int known = 0;  // cpuid traps in a virtual machine, so ask once
  if (known == 0) {
    unsigned eax = 0;
    unsigned ebx = 0;
    unsigned ecx = 0;
    unsigned edx = 0;
    __cpuid(1, eax, ebx, ecx, edx);
    known = (ecx & bit_OSXSAVE) != 0 ? 1 : -1;
  }
  return known > 0;
}

// Each hook starts `test token, token; [js slow;] jz 1f`, and label 1 is its end. What follows the
// jz tells it from the compiler's own code: a load relative to rip, then a load through fs.
std::size_t hook_size_at(const Byte* test, const Byte* end) {
  constexpr std::ptrdiff_t kShortestHook = 22;
  if (end - test < kShortestHook || (test[0] & 0xf8) != 0x48 || test[1] != 0x85) return 0;
  const Byte* at = test + 3;
  const auto skip_jump = [&](Byte condition) {
    const int size = at[0] == 0x70 + condition                    ? 2
                     : at[0] == 0x0f && at[1] == 0x80 + condition ? 6
                                                                  : 0;
    at += size;
    return size;
  };
  skip_jump(8);
  const int jump_size = skip_jump(4);
  if (jump_size == 0 || end - at < 8 || at[0] != 0x4c || at[1] != 0x8b || at[7] != 0x64) return 0;
  return static_cast<std::size_t>(at - test) + at[-(jump_size == 2 ? 1 : 4)];
}

}  // namespace

bool has_invariant_counter() {
  unsigned eax = 0;
  unsigned ebx = 0;
  unsigned ecx = 0;
  unsigned edx = 0;
  return __get_cpuid(0x80000007, &eax, &ebx, &ecx, &edx) != 0 && (edx & 1U << 8) != 0;
}

__attribute__((force_align_arg_pointer, noinline)) void keeping_vector_state(
    VectorState& area, void (*function)(void*), void* argument) {
  if (has_xsave()) {
    asm volatile("xsave64 %0" : "+m"(area) : "a"(kVectorComponents), "d"(0));
    function(argument);
    asm volatile("xrstor64 %0" : : "m"(area), "a"(kVectorComponents), "d"(0));
  } else {
    asm volatile("fxsave64 %0" : "+m"(area));
    function(argument);
    asm volatile("fxrstor64 %0" : : "m"(area));
  }
}

void keeping_vector_state(void (*function)(void*), void* argument) {
  static VectorState area;
  keeping_vector_state(area, function, argument);
}

void read_registers(const ucontext_t& context, std::uint64_t (&registers)[17]) {
  static constexpr Byte kOrder[17] = {REG_RAX, REG_RDX, REG_RCX, REG_RBX, REG_RSI, REG_RDI,
                                      REG_RBP, REG_RSP, REG_R8,  REG_R9,  REG_R10, REG_R11,
                                      REG_R12, REG_R13, REG_R14, REG_R15, REG_RIP};
  for (int number = 0; number < 17; ++number) {
    registers[number] = static_cast<std::uint64_t>(context.uc_mcontext.gregs[kOrder[number]]);
  }
}

void read_registers_at_hook(std::uint64_t code, std::uint64_t stack, const void* frame,
                            std::uint64_t (&registers)[17]) {
  for (volatile std::uint64_t& each : registers) each = 0;
  registers[kFramePointer] = *static_cast<const std::uint64_t*>(frame);
  registers[kStackPointer] = stack;
  registers[kProgramCounter] = code;
}

// A sample names the instruction after the one that took the time. So the hook's first instruction
// is not its own, and the one that follows it is.
bool is_in_hook(std::uint64_t pc, std::uint64_t start, std::uint64_t end) {
  constexpr std::uint64_t kLongestHook = 72;
  for (std::uint64_t test = pc; test >= start && pc - test <= kLongestHook; --test) {
    const auto* code = reinterpret_cast<const Byte*>(test);
    const std::size_t size = hook_size_at(code, reinterpret_cast<const Byte*>(end));
    if (size == 0) continue;
    const bool entry = test - start >= 7 && code[-6] == 0x8b && (code[-5] & 0xc7) == 0x05;
    if (pc > test || entry) return pc <= test + size;
  }
  return false;
}

// The hook lies around the one instruction that reads the thread's mask.
bool is_in_arc_hook(std::uint64_t pc, std::uint64_t start, std::uint64_t end) {
  constexpr std::uint64_t kBefore = 21;
  constexpr std::uint64_t kAfter = 22;
  for (std::uint64_t at = pc - start > kAfter ? pc - kAfter : start;
       at <= pc + kBefore && at + 5 <= end; ++at) {
    const auto* code = reinterpret_cast<const Byte*>(at);
    if (code[0] == 0x64 && code[1] == 0x41 && code[2] == 0x23 && code[3] == 0x43) return true;
  }
  return false;
}

// The syscall instruction leaves its own return address in rcx.
bool has_left_kernel(const ucontext_t& context) {
  return context.uc_mcontext.gregs[REG_RCX] == context.uc_mcontext.gregs[REG_RIP];
}

bool is_signal_return(std::uint64_t return_address) {
  constexpr std::uint64_t kCode = 0x0f0000000fc0c748;  // mov $SYS_rt_sigreturn, %rax; syscall
  using Unaligned [[gnu::aligned(1), gnu::may_alias]] = std::uint64_t;
  return is_readable(return_address) &&
         *reinterpret_cast<const Unaligned*>(return_address) == kCode;
}

const ucontext_t* signal_context_at(std::uint64_t address, std::uint64_t return_address) {
  const auto* context = reinterpret_cast<const ucontext_t*>(address + sizeof address);
  constexpr std::uint16_t kUserCodeSegment = 0x33;
  const bool found =
      *reinterpret_cast<const std::uint64_t*>(address) == return_address &&
      context->uc_link == nullptr &&
      static_cast<std::uint16_t>(context->uc_mcontext.gregs[REG_CSGSFS]) == kUserCodeSegment;
  return found ? context : nullptr;
}

bool follows_call(std::uint64_t pc) {
  if (!is_readable(pc - 8)) return false;  // an abandoned frame's library may be gone
  const auto* code = reinterpret_cast<const Byte*>(pc);
  return code[-5] == 0xe8 || (code[-6] == 0xff && code[-5] == 0x15);
}

bool follows_system_call(std::uint64_t pc) {
  const auto* code = reinterpret_cast<const Byte*>(pc);
  return code[-2] == 0x0f && code[-1] == 0x05;
}

}  // namespace arcprof::runtime::cpu
