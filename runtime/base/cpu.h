// Everything that the runtime knows about the processor. Besides the functions below, each
// machine's cpu.h defines:
//
//   kMachine                 ELF's number for it
//   kUsesEdgeCache           whether its entry points time calls themselves (edge_cache.h)
//   kIsOftenEmulated         whether it is worth a test in each timed call to cope with qemu-user
//   kVdsoClock, kClockSource the kernel's names for clock_gettime and for the counter
//   kPageSize, page_size()   the smallest page that it may have, and this system's
//   kFramePointer, kStackPointer, kProgramCounter, link_register()
//                            among the registers of read_registers(); the last is 0 if there is
//                            none
//   kReturnAddressReach      how far below its caller's stack pointer a function may keep its
//   return
//                            address
//   VectorState              room for the vector registers
//   without_signature()      a return address, less what pointer authentication has added
//   top_of_frame()           given the place of a return address in a frame with a frame pointer:
//                            any other such place up to here is left over from an earlier call
//   is_off_frame_chain()     whether the frame pointers from one such place pass another by. Only
//                            needed where a call does not itself overwrite the last one's place
//   system_call(), thread_pointer(), read_counter(), has_invariant_counter()
//   add(), replace()         which a signal handler on the same thread cannot split; they need not
//                            be atomic between threads
//   call_hooks()             enters and leaves a function as instrumented code would, off the fast
//                            path
#pragma once

#include <ucontext.h>

#include <cstdint>

// In entry_points.S.
extern "C" {
void arcprof_enter_hook();
void arcprof_leave_hook();
void arcprof_resume_hook();
void arcprof_library_call_hook();
void arcprof_may_keep_frame_hook();
void arcprof_note_jump_hook();
void arcprof_count_hook();
void arcprof_sigaction_return();
}

#if defined(__x86_64__)
#include "runtime/base/x86_64/cpu.h"  // IWYU pragma: export
#elif defined(__aarch64__) && defined(__AARCH64EL__)
#include "runtime/base/aarch64/cpu.h"  // IWYU pragma: export
#else
#error "arcprof supports only x86-64 and little-endian aarch64."
#endif

namespace arcprof::runtime::cpu {

// Runs code that may use registers which the entry points do not save, such as libc's: vector
// registers, and x86-64's r16 to r31. One thread at a time.
void keeping_vector_state(void (*function)(void*), void* argument);
// For code that may itself call the above.
void keeping_vector_state(VectorState& area, void (*function)(void*), void* argument);

// As format::Excerpt holds them.
void read_registers(const ucontext_t& context, std::uint64_t (&registers)[17]);

// The same for the code that has called an entry point, as far as unwinding needs them. `frame` is
// the frame pointer of the function that the entry point has called.
void read_registers_at_hook(std::uint64_t code, std::uint64_t stack, const void* frame,
                            std::uint64_t (&registers)[17]);

// Whether the instruction at `pc`, in a function's code from `start` to `end`, is of an inline
// hook.
bool is_in_hook(std::uint64_t pc, std::uint64_t start, std::uint64_t end);
bool is_in_arc_hook(std::uint64_t pc, std::uint64_t start, std::uint64_t end);  // or in a stub's
bool follows_call(std::uint64_t pc);  // a direct one, or one through the GOT
bool follows_system_call(std::uint64_t pc);
bool has_left_kernel(const ucontext_t& context);  // by a system call's return
bool is_signal_return(std::uint64_t return_address);

// The kernel's record of a signal, if this address on the stack is where it starts. The handler
// returns to `return_address`. A whole mcontext_t must be readable there.
const ucontext_t* signal_context_at(std::uint64_t address, std::uint64_t return_address);

}  // namespace arcprof::runtime::cpu
