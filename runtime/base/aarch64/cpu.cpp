#include "runtime/base/cpu.h"

#include <csignal>

#include "runtime/base/system.h"

namespace arcprof::runtime::cpu {
namespace {

using Instruction = std::uint32_t;

constexpr Instruction kSystemCall = 0xd4000001;  // svc #0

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

constexpr std::uint64_t kKernelHalf = std::uint64_t{1} << 55;

}  // namespace

void read_registers(const ucontext_t& context, std::uint64_t (&registers)[17]) {
  for (int number = 19; number <= 30; ++number) {
    registers[number - 19] = context.uc_mcontext.regs[number];
  }
  registers[kStackPointer] = context.uc_mcontext.sp;
  registers[kProgramCounter] = context.uc_mcontext.pc;
  registers[kSignatureBits] = ~without_signature(~kKernelHalf);
}

// The entry point has a frame of its own between the two.
void read_registers_at_hook(std::uint64_t code, std::uint64_t stack, const void* frame,
                            std::uint64_t (&registers)[17]) {
  for (volatile std::uint64_t& each : registers) each = 0;
  registers[kFramePointer] = **static_cast<const std::uint64_t* const*>(frame);
  registers[kStackPointer] = stack;
  registers[kProgramCounter] = code;
  registers[kSignatureBits] = ~without_signature(~kKernelHalf);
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

// The hook lies around the two instructions that read the thread's mask and table.
bool is_in_arc_hook(std::uint64_t pc, std::uint64_t start, std::uint64_t end) {
  constexpr int kBefore = 7;
  constexpr int kAfter = 12;
  const Instruction* here = code_at(pc);
  for (const Instruction* at = here + kBefore; at >= code_at(start) && here - at <= kAfter; --at) {
    if (code_at(end) - at >= 2 && at[0] == 0xb9401a0f && at[1] == 0xf9400a10) return true;
  }
  return false;
}

bool is_off_frame_chain(std::uint64_t place, std::uint64_t other) {
  constexpr std::uint64_t kFarthest = 16 << 10;  // beyond this it may be on another stack
  if (other - place > kFarthest) return false;
  while (place < other) {
    const std::uint64_t record = top_of_frame(place);
    if (record == place || record % 8 != 0) return false;
    const bool new_page = record / kPageSize != (place - 8) / kPageSize;
    place = record + 8;
    if (place < other && new_page && !is_readable(record)) return false;
  }
  return place != other;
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

// The first record after the general registers is always that of the vector registers.
const ucontext_t* signal_context_at(std::uint64_t address, std::uint64_t /*return_address*/) {
  if (address % alignof(ucontext_t) != 0) return nullptr;
  const auto* context = reinterpret_cast<const ucontext_t*>(address);
  const auto* record = reinterpret_cast<const _aarch64_ctx*>(context->uc_mcontext.__reserved);
  const bool found = context->uc_link == nullptr && record->magic == FPSIMD_MAGIC &&
                     record->size == sizeof(fpsimd_context);
  return found ? context : nullptr;
}

bool follows_call(std::uint64_t pc) {
  if (!has_code_before(pc)) return false;
  const Instruction last = code_at(pc)[-1];
  return last >> 26 == 0x25 || (last & 0xfffffc1f) == 0xd63f0000;  // bl, blr
}

bool follows_system_call(std::uint64_t pc) { return code_at(pc)[-1] == kSystemCall; }

}  // namespace arcprof::runtime::cpu
