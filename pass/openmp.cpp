#include "pass/openmp.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>

#include <vector>

#include "arcprof/internal/abi.h"
#include "pass/context_swap.h"
#include "pass/library_calls.h"
#include "pass/selection.h"

namespace arcprof::pass {
namespace {

using llvm::CallInst;
using llvm::Function;
using llvm::IRBuilder;
using llvm::Value;

// __kmpc_fork_call(place, count, body, arguments...) calls body(thread, thread in team,
// arguments...).
constexpr unsigned kForkCount = 1;
constexpr unsigned kForkBody = 2;
constexpr unsigned kThreadNumbers = 2;
// __kmpc_omp_task_alloc(place, thread, flags, size, size of shared data, body) returns a task, and
// later the library calls body(thread, task).
constexpr unsigned kTaskSize = 3;
constexpr unsigned kTaskBody = 5;

// Leaves the builder before the new function's return.
Function* make_launcher(IRBuilder<>& builder, Function& body, llvm::FunctionType* type) {
  Function* launcher = Function::createWithDefaultAttr(type, llvm::GlobalValue::InternalLinkage, 0,
                                                       abi::kLauncherName, body.getParent());
  exclude(*launcher);
  launcher->setDoesNotThrow();
  builder.SetInsertPoint(llvm::BasicBlock::Create(body.getContext(), "", launcher));
  llvm::Type* result = type->getReturnType();
  builder.SetInsertPoint(result->isVoidTy() ? builder.CreateRetVoid()
                                            : builder.CreateRet(llvm::UndefValue::get(result)));
  return launcher;
}

void call_in_context(IRBuilder<>& builder, llvm::Constant* link, Value* context, Function& body,
                     llvm::ArrayRef<Value*> arguments) {
  Value* own = swap_context(builder, link, context);
  CallInst* call = builder.CreateCall(&body, arguments);
  call->setCallingConv(body.getCallingConv());
  call->addFnAttr(llvm::Attribute::NoInline);  // or link-time optimisation would drop its count
  swap_context(builder, link, own);
  if (!call->getType()->isVoidTy()) builder.GetInsertPoint()->setOperand(0, call);
}

Function* function_operand(const CallInst& call, unsigned index) {
  return index < call.arg_size()
             ? llvm::dyn_cast<Function>(call.getArgOperand(index)->stripPointerCasts())
             : nullptr;
}

// The context becomes one more argument.
void hand_to_region(CallInst& fork, llvm::Constant* link) {
  Function* body = function_operand(fork, kForkBody);
  if (body == nullptr || !fork.getFunctionType()->isVarArg() || body->isVarArg() ||
      body->arg_size() != kThreadNumbers + fork.arg_size() - (kForkBody + 1)) {
    return;
  }
  IRBuilder<> builder(fork.getContext());
  llvm::SmallVector<llvm::Type*, 8> types(body->getFunctionType()->params().begin(),
                                          body->getFunctionType()->params().end());
  types.push_back(builder.getInt64Ty());
  Function* launcher =
      make_launcher(builder, *body, llvm::FunctionType::get(body->getReturnType(), types, false));
  llvm::SmallVector<Value*, 8> arguments(llvm::make_pointer_range(launcher->args()));
  Value* context = arguments.pop_back_val();
  call_in_context(builder, link, context, *body, arguments);

  builder.SetInsertPoint(&fork);
  arguments.assign(fork.arg_begin(), fork.arg_end());
  arguments[kForkCount] = builder.getInt32(launcher->arg_size() - kThreadNumbers);
  arguments[kForkBody] = builder.CreatePointerCast(launcher, arguments[kForkBody]->getType());
  arguments.push_back(swap_context(builder, link, builder.getInt64(0)));
  builder.CreateCall(fork.getFunctionType(), fork.getCalledOperand(), arguments)
      ->setAttributes(fork.getAttributes());
  fork.eraseFromParent();
}

// The context becomes the task's last word, which the library copies when it splits a task loop.
void hand_to_task(CallInst& allocation, llvm::Constant* link) {
  Function* body = function_operand(allocation, kTaskBody);
  if (body == nullptr || body->arg_size() != 2) return;
  auto* size = llvm::dyn_cast<llvm::ConstantInt>(allocation.getArgOperand(kTaskSize));
  if (size == nullptr) return;
  const std::uint64_t offset = llvm::alignTo(size->getZExtValue(), sizeof offset);

  IRBuilder<> builder(allocation.getContext());
  Function* launcher = make_launcher(builder, *body, body->getFunctionType());
  Value* task = launcher->getArg(1);
  Value* context = builder.CreateLoad(builder.getInt64Ty(), word_at(builder, task, offset));
  call_in_context(builder, link, context, *body, {launcher->getArg(0), task});

  builder.SetInsertPoint(allocation.getNextNode());
  allocation.setArgOperand(kTaskSize,
                           llvm::ConstantInt::get(size->getType(), offset + sizeof offset));
  allocation.setArgOperand(
      kTaskBody,
      builder.CreatePointerCast(launcher, allocation.getArgOperand(kTaskBody)->getType()));
  context = swap_context(builder, link, builder.getInt64(0));
  builder.CreateStore(context, word_at(builder, &allocation, offset));
}

std::vector<CallInst*> calls_of(llvm::Module& module, llvm::StringRef name) {
  std::vector<CallInst*> calls;
  const Function* callee = module.getFunction(name);
  if (callee == nullptr || !callee->isDeclaration()) return calls;
  for (Function& function : module) {
    for (llvm::Instruction& instruction : llvm::instructions(function)) {
      auto* call = llvm::dyn_cast<CallInst>(&instruction);
      if (call != nullptr && direct_callee(*call) == callee) calls.push_back(call);
    }
  }
  return calls;
}

}  // namespace

void hand_contexts_to_openmp(llvm::Module& module, llvm::Constant* link) {
  for (const char* name : {"__kmpc_fork_call", "__kmpc_fork_teams"}) {
    for (CallInst* call : calls_of(module, name)) hand_to_region(*call, link);
  }
  for (CallInst* call : calls_of(module, "__kmpc_omp_task_alloc")) hand_to_task(*call, link);
}

}  // namespace arcprof::pass
