// Emits the choice between a jump and an ordinary call that include/arcprof/internal/abi.h gives.
#pragma once

#include <vector>

#include "pass/hooks.h"
#include "pass/tail_calls.h"

namespace arcprof::pass {

class TailCallHooks {
 public:
  // Looks at the function before any hook is in it.
  TailCallHooks(llvm::Function& function, const TailCalls& tail_calls);

  // `first` is the instruction that follows the entry hook.
  void emit(const Hooks& hooks, llvm::Instruction* first) const;

 private:
  struct Site {
    llvm::CallInst* jump;
    llvm::CallInst* call;  // its twin, or null
    bool follows_call;     // which may have left any value in `tail_base`
  };

  void emit_choice(const Hooks& hooks, const Site& site, llvm::Value* outer) const;

  std::vector<Site> sites_;
  bool has_small_frame_;
};

}  // namespace arcprof::pass
