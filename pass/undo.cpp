#include "pass/undo.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Local.h>

#include "arcprof/internal/abi.h"
#include "pass/arcs/library_stubs.h"
#include "pass/selection.h"

namespace arcprof::pass {
namespace {

using llvm::Attribute;

// Says which of the following the function had. Hooks of another ABI stay in, since the Link that
// new ones need may be in none of the objects.
constexpr char kNotesAttribute[] = "arcprof2-undo";
static_assert(abi::kVersion == 2);
constexpr char kHookAttribute[] = "arcprof-hook";
constexpr char kTailCallAttribute[] = "arcprof-tail-call";
constexpr char kInlineCostAttribute[] = "function-inline-cost";
constexpr char kPersonalityNote[] = "personality";
constexpr Attribute::AttrKind kChangedAttributes[] = {Attribute::AlwaysInline, Attribute::NoInline,
                                                      Attribute::NoRedZone};

llvm::SmallVector<llvm::CallBase*, 8> assembly_in(llvm::Function& function) {
  llvm::SmallVector<llvm::CallBase*, 8> found;
  for (llvm::Instruction& instruction : llvm::instructions(function)) {
    auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction);
    if (call != nullptr && call->isInlineAsm()) found.push_back(call);
  }
  return found;
}

// The optimiser clears away the blocks and values that served it.
void remove_hook(llvm::CallBase& hook) {
  if (auto* fork = llvm::dyn_cast<llvm::CallBrInst>(&hook)) {
    for (llvm::BasicBlock* slow : fork->getIndirectDests()) {
      slow->removePredecessor(fork->getParent(), /*KeepOneInputPHIs=*/true);
    }
    llvm::IRBuilder<>(fork).CreateBr(fork->getDefaultDest());
  }
  if (!hook.use_empty()) hook.replaceAllUsesWith(llvm::Constant::getNullValue(hook.getType()));
  // It would not drop the atomic load that tells an uncounted function whether recording is on.
  auto* is_on = llvm::dyn_cast<llvm::LoadInst>(hook.getOperand(0));
  hook.eraseFromParent();
  if (is_on != nullptr && is_on->use_empty()) is_on->eraseFromParent();
}

// A function cannot be inlined into one whose personality differs.
void remove_unwinding(llvm::Function& function) {
  for (llvm::BasicBlock& block : function) {
    if (llvm::isa<llvm::InvokeInst>(block.getTerminator())) llvm::removeUnwindEdge(&block);
  }
  function.setPersonalityFn(nullptr);
}

void allow_jumps(llvm::Function& function) {
  for (llvm::Instruction& instruction : llvm::instructions(function)) {
    auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
    if (call != nullptr && call->getAttributes().hasFnAttr(kTailCallAttribute))
      call->setTailCallKind(llvm::CallInst::TCK_Tail);
  }
}

void restore(llvm::Function& function) {
  bypass_stubs(function);
  allow_jumps(function);
  for (llvm::CallBase* call : assembly_in(function)) {
    if (is_hook(*call)) remove_hook(*call);
  }
  const llvm::StringRef notes = function.getFnAttribute(kNotesAttribute).getValueAsString();
  if (!notes.contains(kPersonalityNote)) remove_unwinding(function);
  llvm::EliminateUnreachableBlocks(function);
  // Left in pieces, a function would look too large to inline.
  for (llvm::BasicBlock& block : llvm::make_early_inc_range(function)) {
    llvm::MergeBlockIntoPredecessor(&block);
  }
  for (const Attribute::AttrKind kind : kChangedAttributes) {
    function.removeFnAttr(kind);
    if (notes.contains(Attribute::getNameFromAttrKind(kind))) function.addFnAttr(kind);
  }
  function.removeFnAttr(kInlineCostAttribute);
  function.removeFnAttr(kNotesAttribute);
  readmit(function);
}

}  // namespace

UndoNotes::UndoNotes(llvm::Function& function)
    : function_(&function), notes_(function.hasPersonalityFn() ? kPersonalityNote : "") {
  for (const Attribute::AttrKind kind : kChangedAttributes) {
    if (function.hasFnAttribute(kind)) notes_ += " " + Attribute::getNameFromAttrKind(kind).str();
  }
  for (const llvm::CallBase* call : assembly_in(function)) own_assembly_.insert(call);
}

UndoNotes::~UndoNotes() {
  for (llvm::CallBase* call : assembly_in(*function_)) {
    if (!own_assembly_.contains(call)) mark_as_hook(*call);
  }
  function_->addFnAttr(kNotesAttribute, notes_);
  exclude(*function_);
}

void mark_as_hook(llvm::CallBase& call) {
  call.addFnAttr(Attribute::get(call.getContext(), kHookAttribute));
}

bool is_hook(const llvm::Instruction& instruction) {
  const auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction);
  return call != nullptr && call->getAttributes().hasFnAttr(kHookAttribute);
}

void prevent_inlining(llvm::Function& function) {
  function.removeFnAttr(Attribute::AlwaysInline);
#if LLVM_VERSION_MAJOR < 15
  function.addFnAttr(Attribute::NoInline);
#else
  // ThinLTO would not import a noinline function, and decides that before any plugin runs.
  function.addFnAttr(kInlineCostAttribute, "1000000000");
#endif
}

void prevent_jump(llvm::CallInst& call) {
  call.setTailCallKind(llvm::CallInst::TCK_NoTail);
  call.addFnAttr(Attribute::get(call.getContext(), kTailCallAttribute));
}

void need_unwind_table(llvm::Function& function) {
#if LLVM_VERSION_MAJOR < 15
  function.setHasUWTable();
#else
  function.setUWTableKind(llvm::UWTableKind::Async);
#endif
}

bool remove_hooks(llvm::Module& module) {
  bool changed = false;
  for (llvm::Function& function : module) {
    if (function.isDeclaration() || !function.hasFnAttribute(kNotesAttribute)) continue;
    restore(function);
    changed = true;
  }
  return changed;
}

}  // namespace arcprof::pass
