#include "pass/unwinding.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/Transforms/Utils/Local.h>

namespace arcprof::pass {
namespace {

using llvm::BasicBlock;
using llvm::CallInst;

// C's routine runs cleanups for any language. C++'s would also end the program if a signal handler
// or a cancellation unwound from an instruction that is not a call.
void ensure_personality(llvm::Function& function) {
  if (function.hasPersonalityFn()) return;
  auto* type = llvm::FunctionType::get(llvm::Type::getInt32Ty(function.getContext()), true);
  function.setPersonalityFn(llvm::cast<llvm::Constant>(
      function.getParent()->getOrInsertFunction("__gcc_personality_v0", type).getCallee()));
}

}  // namespace

bool may_unwind_into_foreign_code(const llvm::Function& function, const FunctionSet& instrumented,
                                  const TailCalls& tail_calls) {
  if (function.doesNotThrow()) return false;
  if (!function.hasLocalLinkage()) return true;
  return llvm::any_of(function.uses(), [&](const llvm::Use& use) {
    auto* call = llvm::dyn_cast<llvm::CallBase>(use.getUser());
    return call == nullptr || !call->isCallee(&use) ||
           !instrumented.contains(call->getFunction()) ||
           (llvm::isa<CallInst>(call) && tail_calls.count(llvm::cast<CallInst>(call)) != 0);
  });
}

llvm::Instruction* funnel_exceptions(llvm::Function& function, const TailCalls& tail_calls) {
  llvm::SmallVector<CallInst*, 16> throwing;
  llvm::SmallVector<llvm::ResumeInst*, 4> resumes;
  llvm::LLVMContext& context = function.getContext();
  llvm::Type* exception =
      llvm::StructType::get(llvm::PointerType::getUnqual(llvm::Type::getInt8Ty(context)),
                            llvm::Type::getInt32Ty(context));
  for (BasicBlock& block : function) {
    for (llvm::Instruction& instruction : block) {
      if (auto* pad = llvm::dyn_cast<llvm::LandingPadInst>(&instruction)) {
        pad->setCleanup(true);  // or an exception that it does not catch would pass it by
        exception = pad->getType();
      } else if (auto* resume = llvm::dyn_cast<llvm::ResumeInst>(&instruction)) {
        resumes.push_back(resume);
      } else if (auto* call = llvm::dyn_cast<CallInst>(&instruction)) {
        if (!call->doesNotThrow() && !call->isInlineAsm() && tail_calls.count(call) == 0 &&
            call->getIntrinsicID() == llvm::Intrinsic::not_intrinsic) {
          throwing.push_back(call);
        }
      }
    }
  }
  if (throwing.empty() && resumes.empty()) return nullptr;

  BasicBlock* exit = BasicBlock::Create(context, "", &function);
  llvm::IRBuilder<> builder(exit);
  llvm::PHINode* thrown = builder.CreatePHI(exception, resumes.size() + 1);
  llvm::Instruction* only_resume = builder.CreateResume(thrown);
  for (llvm::ResumeInst* resume : resumes) {
    thrown->addIncoming(resume->getValue(), resume->getParent());
    llvm::IRBuilder<>(resume).CreateBr(exit);
    resume->eraseFromParent();
  }
  if (!throwing.empty()) {
    ensure_personality(function);
    BasicBlock* landing = BasicBlock::Create(context, "", &function, exit);
    builder.SetInsertPoint(landing);
    llvm::LandingPadInst* pad = builder.CreateLandingPad(exception, 0);
    pad->setCleanup(true);
    builder.CreateBr(exit);
    thrown->addIncoming(pad, landing);
    // Backwards, so that each split moves only the instructions up to the previous one.
    for (CallInst* call : llvm::reverse(throwing))
      llvm::changeToInvokeAndSplitBasicBlock(call, landing);
  }
  return only_resume;
}

}  // namespace arcprof::pass
