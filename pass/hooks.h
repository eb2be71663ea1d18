// Emits the hooks that include/arcprof/internal/abi.h describes into one function. This file knows
// their control flow, and hooks_machine.h supplies their instructions.
#pragma once

#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>

#include "arcprof/internal/abi.h"
#include "pass/hooks_machine.h"

namespace arcprof::pass {

std::string target_of(const llvm::Module& module);
bool is_supported_target(const llvm::Module& module);
bool is_aarch64(const llvm::Module& module);

// False if the function's calling convention leaves no room for a call to the runtime.
bool can_take_hooks(const llvm::Function& function);

// The entry hook splits the first block, and an alloca is static only while it stays there. Returns
// the first instruction after them.
llvm::Instruction* gather_allocas(llvm::BasicBlock& entry);

// An i64 that is 0 while recording is off.
llvm::Value* load_is_on(llvm::Instruction* before, llvm::Constant* link);

// Where a frame of a work build counts (work_format.h). Both are i64s.
struct FoundCell {
  llvm::Value* cell = nullptr;
  llvm::Value* counters = nullptr;  // 0 if the cell is still to be found
};

// The hooks of one function. Each is placed before the given instruction, and may split its block.
class Hooks {
 public:
  // Emits the entry hook. Given a WorkDescriptor, it also looks for the frame's cell.
  Hooks(llvm::Instruction* before, llvm::Constant* link, llvm::Constant* descriptor,
        llvm::Constant* work);
  // For a function without a context, which may use library_call(). `is_on` is an i64, 0 while
  // recording is off. If it is a context, the exit hooks make that current.
  Hooks(llvm::Constant* link, llvm::Value* is_on);

  // Has null values if the entry hook has not looked.
  [[nodiscard]] const FoundCell& cell() const { return cell_; }
  // Runs if the runtime has counted the call, as it does the first in each context.
  [[nodiscard]] llvm::Instruction* after_slow_entry() const { return after_slow_entry_; }

  void exit(llvm::Instruction* before) const;
  // Smaller and slower, for paths that are slow anyway.
  void exit_out_of_line(llvm::Instruction* before) const;
  void resume(llvm::Instruction* before) const;
  // The runtime takes the hook's source position for that of the call.
  void library_call(llvm::Instruction* before, const llvm::CallBase& call, abi::LibraryCall kind,
                    llvm::Value* argument = nullptr) const;

  // The parts of a tail call, as abi.h gives them.
  [[nodiscard]] llvm::Value* token() const { return token_; }
  llvm::Value* load_tail_base(llvm::Instruction* before) const;
  void store_tail_base(llvm::Instruction* before, llvm::Value* value) const;
  void start_tail_chain(llvm::Instruction* before) const;
  llvm::Value* may_keep_frame(llvm::Instruction* before, bool is_small) const;  // an i1
  void note_jump(llvm::Instruction* before) const;

 private:
  MachineHooks machine_;
  llvm::Constant* link_;
  llvm::Constant* descriptor_;
  llvm::Value* token_;
  FoundCell cell_;
  llvm::Instruction* after_slow_entry_ = nullptr;
};

}  // namespace arcprof::pass
