#include "pass/thread_starts.h"

#include <llvm/IR/Constants.h>
#include <llvm/IR/Instructions.h>

#include "pass/library_calls.h"

namespace arcprof::pass {
namespace {

bool is_given_to_new_thread(const llvm::Value& function) {
  return llvm::any_of(function.users(), [](const llvm::User* user) {
    if (llvm::isa<llvm::ConstantExpr>(user)) return is_given_to_new_thread(*user);  // a cast
    const auto* call = llvm::dyn_cast<llvm::CallBase>(user);
    const llvm::Function* callee = call != nullptr ? direct_callee(*call) : nullptr;
    const llvm::StringRef name = callee != nullptr ? callee->getName() : "";
    return name == "pthread_create" || name == "thrd_create" || name == "__kmpc_fork_call";
  });
}

// Another file may start it. A function that merely has the same type returns something useful.
bool has_shape_of_start_routine(const llvm::Function& function) {
  if (!function.getReturnType()->isPointerTy() || function.arg_size() != 1 ||
      !function.getArg(0)->getType()->isPointerTy() ||
      (function.hasLocalLinkage() && !function.hasAddressTaken())) {
    return false;
  }
  return llvm::all_of(function, [](const llvm::BasicBlock& block) {
    const auto* exit = llvm::dyn_cast<llvm::ReturnInst>(block.getTerminator());
    return exit == nullptr || llvm::isa<llvm::ConstantPointerNull>(exit->getReturnValue());
  });
}

bool runs_std_thread(llvm::StringRef symbol) {
  return symbol.consume_front("_ZNSt6thread11_State_impl") && symbol.contains("6_M_runEv");
}

}  // namespace

bool may_start_thread(const llvm::Function& function) {
  return function.getName() == "main" || runs_std_thread(function.getName()) ||
         is_given_to_new_thread(function) || has_shape_of_start_routine(function);
}

}  // namespace arcprof::pass
