#include "pass/hooks.h"

#if __has_include(<llvm/TargetParser/Triple.h>)
#include <llvm/TargetParser/Triple.h>
#else
#include <llvm/ADT/Triple.h>
#endif
#include <llvm/IR/IRBuilder.h>

#include <string>

namespace arcprof::pass {
namespace {

using llvm::BasicBlock;
using llvm::Instruction;
using llvm::IRBuilder;
using llvm::Value;

// So many IR instructions stay under 1 MB of code, even with hooks and a sanitizer's checks.
constexpr unsigned kMostInstructionsInReach = 4096;

MachineHooks hooks_for(const llvm::Function& function) {
  if (!is_aarch64(*function.getParent())) return x86_64_hooks();
  const llvm::StringRef features = function.getFnAttribute("target-features").getValueAsString();
  return aarch64_hooks({features.contains("+lse,") || features.take_back(4) == "+lse",
                        features.contains("+sve"),
                        function.getInstructionCount() > kMostInstructionsInReach});
}

}  // namespace

bool is_aarch64(const llvm::Module& module) {
  return llvm::Triple(module.getTargetTriple()).getArch() == llvm::Triple::aarch64;
}

std::string target_of(const llvm::Module& module) {
  return llvm::Triple(module.getTargetTriple()).str();
}

bool is_supported_target(const llvm::Module& module) {
  const llvm::Triple triple(module.getTargetTriple());
  return (triple.getArch() == llvm::Triple::x86_64 || is_aarch64(module)) && triple.isOSLinux() &&
         module.getDataLayout().getPointerSize() == 8;
}

bool can_take_hooks(const llvm::Function& function) {
  // On x86-64, conventions under which r10 or r11 carry arguments, or must survive the call. On
  // aarch64, SME's streaming mode, which any system call would end.
  return function.getCallingConv() != llvm::CallingConv::X86_INTR &&
         !function.hasFnAttribute("no_caller_saved_registers") &&
         !function.hasFnAttribute("aarch64_pstate_sm_enabled") &&
         !function.hasFnAttribute("aarch64_pstate_sm_compatible") &&
         !function.hasFnAttribute("aarch64_pstate_sm_body");
}

Instruction* gather_allocas(BasicBlock& entry) {
  Instruction* first_other = nullptr;
  for (Instruction& instruction : llvm::make_early_inc_range(entry)) {
    auto* alloca = llvm::dyn_cast<llvm::AllocaInst>(&instruction);
    if (alloca == nullptr || !alloca->isStaticAlloca()) {
      if (first_other == nullptr) first_other = &instruction;
    } else if (first_other != nullptr) {
      alloca->moveBefore(first_other);
    }
  }
  return first_other;
}

Value* load_is_on(Instruction* before, llvm::Constant* link) {
  llvm::IRBuilder<> builder(before);
  llvm::Type* word = builder.getInt64Ty();
  llvm::LoadInst* tls_offset =
      builder.CreateLoad(word, builder.CreatePointerCast(link, llvm::PointerType::getUnqual(word)));
  tls_offset->setAlignment(llvm::Align(alignof(abi::Link)));
  tls_offset->setAtomic(llvm::AtomicOrdering::Acquire);
  return tls_offset;
}

Hooks::Hooks(Instruction* before, llvm::Constant* link, llvm::Constant* descriptor,
             llvm::Constant* work)
    : machine_(hooks_for(*before->getFunction())), link_(link), descriptor_(descriptor) {
  // The compiler cannot see the calls inside the assembly, which would overwrite the red zone.
  before->getFunction()->addFnAttr(llvm::Attribute::NoRedZone);

  llvm::Type* word = llvm::Type::getInt64Ty(before->getContext());
  const Fork fork = work == nullptr ? emit_fork(before, word, {link, descriptor}, machine_.enter)
                                    : emit_fork(before, llvm::StructType::get(word, word, word),
                                                {link, descriptor, work}, machine_.enter_with_cell);
  after_slow_entry_ = fork.slow->getTerminator();

  // On aarch64 this also gives a leaf function a frame record, and so its return address a place.
  IRBuilder<> builder(after_slow_entry_);
  Value* frame = builder.CreateIntrinsic(llvm::Intrinsic::addressofreturnaddress,
                                         {llvm::PointerType::getUnqual(builder.getInt8Ty())}, {});
  Value* slow_token =
      emit_assembly(builder, word, {link, descriptor, builder.CreatePtrToInt(frame, word)},
                    machine_.enter_slowly);

  builder.SetInsertPoint(fork.join, fork.join->begin());
  builder.SetCurrentDebugLocation({});
  IRBuilder<> fast(fork.fast->getTerminator());
  const auto join = [&](unsigned output, Value* slow) {
    llvm::PHINode* phi = builder.CreatePHI(word, 2);
    phi->addIncoming(work == nullptr ? fork.result : fast.CreateExtractValue(fork.result, output),
                     fork.fast);
    phi->addIncoming(slow, fork.slow);
    return phi;
  };
  token_ = join(0, slow_token);
  if (work != nullptr) cell_ = {join(1, llvm::UndefValue::get(word)), join(2, builder.getInt64(0))};
}

Hooks::Hooks(llvm::Constant* link, Value* is_on)
    : machine_(is_aarch64(*llvm::cast<llvm::GlobalValue>(link->stripPointerCasts())->getParent())
                   ? aarch64_hooks({})
                   : x86_64_hooks()),
      link_(link),
      descriptor_(nullptr),
      token_(is_on) {}

void Hooks::exit(Instruction* before) const {
  llvm::Type* nothing = llvm::Type::getVoidTy(before->getContext());
  const Fork fork = emit_fork(before, nothing, {token_, link_}, machine_.exit);
  IRBuilder<> builder(fork.slow->getTerminator());
  emit_assembly(builder, nothing, {token_, link_}, machine_.exit_slowly);
}

void Hooks::exit_out_of_line(Instruction* before) const {
  IRBuilder<> builder(before);
  emit_assembly(builder, builder.getVoidTy(), {token_, link_}, machine_.exit_out_of_line);
}

void Hooks::resume(Instruction* before) const {
  IRBuilder<> builder(before);
  emit_assembly(builder, builder.getVoidTy(), {token_, link_, descriptor_}, machine_.resume);
}

void Hooks::library_call(Instruction* before, const llvm::CallBase& call, abi::LibraryCall kind,
                         Value* argument) const {
  IRBuilder<> builder(before);
  builder.SetCurrentDebugLocation(call.getDebugLoc());
  llvm::SmallVector<Value*, 3> operands{token_, link_};
  if (argument != nullptr) {
    operands.push_back(builder.CreateZExtOrTrunc(argument, builder.getInt64Ty()));
  }
  emit_assembly(builder, builder.getVoidTy(), operands,
                machine_.library_call(kind, argument != nullptr));
}

Value* Hooks::load_tail_base(Instruction* before) const {
  IRBuilder<> builder(before);
  return emit_assembly(builder, builder.getInt64Ty(), {link_}, machine_.load_tail_base);
}

void Hooks::store_tail_base(Instruction* before, Value* value) const {
  IRBuilder<> builder(before);
  emit_assembly(builder, builder.getVoidTy(), {value, link_}, machine_.store_tail_base);
}

void Hooks::start_tail_chain(Instruction* before) const {
  IRBuilder<> builder(before);
  emit_assembly(builder, builder.getVoidTy(), {token_, link_}, machine_.start_tail_chain);
}

Value* Hooks::may_keep_frame(Instruction* before, bool is_small) const {
  IRBuilder<> builder(before);
  return builder.CreateIsNotNull(emit_assembly(builder, builder.getInt64Ty(),
                                               {link_, token_, builder.getInt64(is_small ? 1 : 0)},
                                               machine_.may_keep_frame));
}

void Hooks::note_jump(Instruction* before) const {
  llvm::Type* nothing = llvm::Type::getVoidTy(before->getContext());
  const Fork fork = emit_fork(before, nothing, {token_, descriptor_}, machine_.check_jump_noted);
  IRBuilder<> builder(fork.slow->getTerminator());
  emit_assembly(builder, nothing, {token_, link_, descriptor_}, machine_.note_jump);
}

}  // namespace arcprof::pass
