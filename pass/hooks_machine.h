// What a machine contributes to the hooks: their text, as LLVM's inline assembly.
//
// They are assembly, not IR, for four reasons: a signal cannot split a count, at any -O level;
// sanitizers leave them alone; a call to the runtime forces next to no register to be saved; and
// the sampler can recognise them (is_in_hook() in the runtime's cpu.cpp).
#pragma once

#include <cstddef>
#include <string>

#include "arcprof/internal/abi.h"
#include "arcprof/internal/work_format.h"
#include "pass/assembly.h"

namespace arcprof::pass {

// How the text of an entry hook names its operands.
struct EntryOperands {
  std::string link;
  std::string descriptor;
  std::string slow;
  std::string context;  // the register that gets the new context
};

// Each comment lists the operands in order. A fast path may jump to `slow`.
struct MachineHooks {
  Assembly enter;  // token (out), link, descriptor, slow
  // Also looks for the cell of a work build (work_format.h), and gives 0 for counters if it fails.
  Assembly enter_with_cell;  // token, cell, counters (all out), link, descriptor, work's, slow
  Assembly enter_slowly;     // token (out), link, descriptor, place of the return address
  Assembly exit;             // token, link, slow
  Assembly exit_slowly;      // token, link
  // These three do nothing if the token is 0.
  Assembly exit_out_of_line;  // token, link
  Assembly resume;            // token, link, descriptor
  Assembly (*library_call)(abi::LibraryCall,
                           bool has_argument);  // token, link, the argument if any

  // For tail calls. Those that store, and may_keep_frame, must not run while the token is 0.
  Assembly load_tail_base;    // its value (out), link
  Assembly store_tail_base;   // value, link
  Assembly start_tail_chain;  // token, link; stores the stack pointer
  Assembly may_keep_frame;    // answer (out), link, token, whether the frame is small
  Assembly check_jump_noted;  // token, descriptor, slow
  Assembly note_jump;         // token, link, descriptor
};

MachineHooks x86_64_hooks();

struct Aarch64Function {
  bool has_atomic_add;  // from Armv8.1 on
  bool has_sve;
  bool is_huge;  // a conditional branch, which reaches 1 MB, may not span it
};
MachineHooks aarch64_hooks(Aarch64Function function);

}  // namespace arcprof::pass
