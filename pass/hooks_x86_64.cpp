// The hooks are inline assembly, not IR, for four reasons: a count rises in one instruction at
// every -O level, so a signal cannot split it; sanitizers leave them alone; a call to the runtime
// forces no register to be saved; and the sampler can recognise them (runtime/x86_64/cpu.cpp).
#if __has_include(<llvm/TargetParser/Triple.h>)
#include <llvm/TargetParser/Triple.h>
#else
#include <llvm/ADT/Triple.h>
#endif
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InlineAsm.h>

#include <cstddef>
#include <string>

#include "pass/hooks.h"

namespace arcprof::pass {
namespace {

using llvm::BasicBlock;
using llvm::Instruction;
using llvm::IRBuilder;
using llvm::Value;

std::string at(std::size_t offset) { return std::to_string(offset); }
std::string in_slot(int offset) { return at(offset) + "($0,%r11)"; }

llvm::InlineAsm* assembly(llvm::Type* result, llvm::ArrayRef<Value*> operands,
                          const std::string& text, const std::string& constraints) {
  llvm::SmallVector<llvm::Type*, 4> types;
  for (const Value* operand : operands) types.push_back(operand->getType());
  return llvm::InlineAsm::get(llvm::FunctionType::get(result, types, false), text,
                              constraints + ",~{flags}", /*hasSideEffects=*/true);
}

Value* emit(IRBuilder<>& builder, llvm::Type* result, llvm::ArrayRef<Value*> operands,
            const std::string& text, const std::string& constraints) {
  llvm::InlineAsm* code = assembly(result, operands, text, constraints);
  llvm::CallInst* call = builder.CreateCall(code->getFunctionType(), code, operands);
  call->setDoesNotThrow();
  return call;
}

// Assembly that either falls through or jumps to `slow`, which is its last operand.
struct Fork {
  BasicBlock* fast;
  BasicBlock* slow;
  BasicBlock* join;
  Value* result;
};

Fork emit_fork(Instruction* before, llvm::Type* result, llvm::ArrayRef<Value*> inputs,
               const std::string& text, const std::string& constraints,
               const std::string& clobbers) {
  BasicBlock* head = before->getParent();
  llvm::Function* function = head->getParent();
  BasicBlock* join = head->splitBasicBlock(before);
  BasicBlock* fast = BasicBlock::Create(head->getContext(), "", function, join);
  BasicBlock* slow = BasicBlock::Create(head->getContext(), "", function);
  head->getTerminator()->eraseFromParent();
  IRBuilder<>(fast).CreateBr(join);
  IRBuilder<>(slow).CreateBr(join);

  llvm::SmallVector<Value*, 4> operands(inputs.begin(), inputs.end());
#if LLVM_VERSION_MAJOR < 15
  operands.push_back(llvm::BlockAddress::get(slow));
  const std::string label = ",i,";
#else
  const std::string label = ",!i,";
#endif
  llvm::InlineAsm* code = assembly(result, operands, text, constraints + label + clobbers);
  llvm::CallBrInst* branch =
      IRBuilder<>(head).CreateCallBr(code->getFunctionType(), code, fast, {slow}, operands);
  branch->setDoesNotThrow();
  return {fast, slow, join, branch};
}

// Calls one of the Link's entry points, unless the token, operand 0, says that recording is off.
std::string call_if_on(const std::string& arguments, std::size_t entry_point) {
  return "testq $0, $0\n jz 1f\n" + arguments + "\n call *${1:c}+" + at(entry_point) + "(%rip)\n1:";
}

}  // namespace

bool is_supported_target(const llvm::Module& module) {
  const llvm::Triple triple(module.getTargetTriple());
  return triple.getArch() == llvm::Triple::x86_64 && triple.isOSLinux() &&
         module.getDataLayout().getPointerSize() == 8;
}

Hooks::Hooks(Instruction* before, llvm::Constant* link, llvm::Constant* descriptor)
    : link_(link), descriptor_(descriptor) {
  // The compiler cannot see the calls inside the assembly, which would overwrite the red zone.
  before->getFunction()->addFnAttr(llvm::Attribute::NoRedZone);

  llvm::Type* word = llvm::Type::getInt64Ty(before->getContext());
  const std::string current = at(abi::kThreadCurrent) + "(%rax)";
  // clang-format off
  const Fork fork = emit_fork(before, word, {link, descriptor},
      "movq ${1:c}(%rip), $0\n"
      "testq $0, $0\n"
      "jz 1f\n"
      "movq ${2:c}(%rip), %r10\n"
      "movq %fs:($0), %rax\n"
      "movq " + current + ", $0\n"
      "movl %r10d, %r11d\n"
      "addq %rax, %r10\n"
      "cmpq %r10, " + in_slot(abi::kSlotKey) + "\n"
      "jne ${3:l}\n"
      "incq " + in_slot(abi::kSlotCalls) + "\n"
      "movq " + in_slot(abi::kSlotNext) + ", %r11\n"
      "movq %r11, " + current + "\n"
      "1:",
      "=&r,i,i", "~{rax},~{r10},~{r11}");
  // clang-format on

  IRBuilder<> builder(fork.slow->getTerminator());
  Value* frame = builder.CreateIntrinsic(llvm::Intrinsic::addressofreturnaddress,
                                         {llvm::PointerType::getUnqual(builder.getInt8Ty())}, {});
  Value* slow_token =
      emit(builder, word, {link, descriptor, builder.CreatePtrToInt(frame, word)},
           "leaq ${2:c}(%rip), %r10\n call *${1:c}+" + at(offsetof(abi::Link, enter)) + "(%rip)",
           "={r11},i,i,0,~{r10}");

  builder.SetInsertPoint(fork.join, fork.join->begin());
  builder.SetCurrentDebugLocation({});
  llvm::PHINode* token = builder.CreatePHI(word, 2);
  token->addIncoming(fork.result, fork.fast);
  token->addIncoming(slow_token, fork.slow);
  token_ = token;
}

void Hooks::exit(Instruction* before) const {
  llvm::Type* nothing = llvm::Type::getVoidTy(before->getContext());
  // clang-format off
  const Fork fork = emit_fork(before, nothing, {token_, link_},
      "testq $0, $0\n"
      "js ${2:l}\n"
      "jz 1f\n"
      "movq ${1:c}(%rip), %r11\n"
      "movq %fs:(%r11), %r11\n"
      "movq $0, " + at(abi::kThreadCurrent) + "(%r11)\n"
      "1:",
      "r,i", "~{r11}");
  // clang-format on

  IRBuilder<> builder(fork.slow->getTerminator());
  emit(builder, nothing, {token_, link_},
       "movq $0, %r11\n call *${1:c}+" + at(offsetof(abi::Link, leave)) + "(%rip)",
       "r,i,~{r10},~{r11}");
}

void Hooks::exit_out_of_line(Instruction* before) const {
  IRBuilder<> builder(before);
  emit(builder, builder.getVoidTy(), {token_, link_},
       call_if_on("movq $0, %r11", offsetof(abi::Link, leave)), "r,i,~{r10},~{r11}");
}

void Hooks::resume(Instruction* before) const {
  IRBuilder<> builder(before);
  emit(builder, builder.getVoidTy(), {token_, link_, descriptor_},
       call_if_on("movq $0, %r11\n leaq ${2:c}(%rip), %r10", offsetof(abi::Link, resume)),
       "r,i,i,~{r10},~{r11}");
}

void Hooks::site(Instruction* before, const llvm::CallBase& call, abi::Site site,
                 Value* argument) const {
  IRBuilder<> builder(before);
  builder.SetCurrentDebugLocation(call.getDebugLoc());
  llvm::SmallVector<Value*, 3> operands{token_, link_};
  std::string arguments = "movl $$" + at(static_cast<std::size_t>(site)) + ", %r10d";
  std::string constraints = "r,i";
  if (argument != nullptr) {
    operands.push_back(builder.CreateZExtOrTrunc(argument, builder.getInt64Ty()));
    arguments += "\n movq $2, %r11";
    constraints += ",r";
  }
  emit(builder, builder.getVoidTy(), operands, call_if_on(arguments, offsetof(abi::Link, site)),
       constraints + ",~{r10},~{r11}");
}

}  // namespace arcprof::pass
