#include "pass/arcs/library_stubs.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

#include <string>

#include "arcprof/internal/abi.h"
#include "pass/arcs/arc_hooks.h"
#include "pass/arcs/library_names.h"
#include "pass/arcs/memory_calls.h"
#include "pass/library_calls.h"
#include "pass/module_link.h"
#include "pass/selection.h"
#include "pass/undo.h"

namespace arcprof::pass {
namespace {

constexpr char kCalleeAttribute[] = "arcprof-callee";

// A sanitizer must see the copies as they are, and a linker that splits stacks the calls.
bool can_use_stubs(const llvm::Function& function) {
  using llvm::Attribute;
  for (const Attribute::AttrKind kind : {Attribute::SanitizeAddress, Attribute::SanitizeHWAddress,
                                         Attribute::SanitizeMemory, Attribute::SanitizeThread}) {
    if (function.hasFnAttribute(kind)) return false;
  }
  return !function.hasFnAttribute("split-stack");
}

bool can_be_named_in_assembly(llvm::StringRef symbol) {
  return llvm::all_of(symbol, [](char each) { return llvm::isAlnum(each) || each == '_'; });
}

// Where errno does not matter, the code generator merges, replaces and adds such calls.
bool is_uncounted_math(const llvm::Instruction& instruction) {
  if (instruction.getOpcode() == llvm::Instruction::FRem) return true;
  const auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction);
  const llvm::Function* callee = call != nullptr ? direct_callee(*call) : nullptr;
  if (callee == nullptr || !callee->isDeclaration() || !call->getType()->isFPOrFPVectorTy())
    return false;
  llvm::StringRef name = callee->getName();
  if (name.consume_front("llvm.")) {
    name.consume_front("experimental.constrained.");
    name = name.split('.').first;
  } else if (!call->doesNotAccessMemory()) {
    return false;
  }
  return is_math_function(name) && !is_never_counted(name);
}

llvm::Function* stub_for(llvm::Function& target, bool is_light, llvm::Constant* link,
                         Descriptors& descriptors) {
  llvm::Module& module = *target.getParent();
  const std::string name = abi::kStubPrefix + std::to_string(abi::kVersion) +
                           (is_light ? "_light_" : "_") + target.getName().str();
  llvm::Function* stub = module.getFunction(name);
  if (stub != nullptr && !stub->isDeclaration()) return stub;
  // A linker that has kept another object's copy may go on to drop that one as unused.
  if (stub != nullptr) stub->setName(name + ".old");

  // It declares no parameter, or the compiler might store one.
  stub = llvm::Function::Create(
      llvm::FunctionType::get(llvm::Type::getVoidTy(module.getContext()), /*isVarArg=*/false),
      llvm::GlobalValue::ExternalLinkage, name, module);
  keep_one_copy(*stub, name);
  exclude(*stub);
  for (const auto attribute :
       {llvm::Attribute::Naked, llvm::Attribute::NoInline, llvm::Attribute::OptimizeNone,
        llvm::Attribute::NoProfile, llvm::Attribute::DisableSanitizerInstrumentation}) {
    stub->addFnAttr(attribute);
  }
  stub->addFnAttr("thunk");  // or link-time optimisation would drop the arguments of its calls
  need_unwind_table(*stub);
  const std::uint32_t flags = abi::Descriptor::kLibrary | (is_light ? abi::Descriptor::kLight : 0) |
                              (is_math_function(target.getName()) ? abi::Descriptor::kMath : 0);
  emit_stub_body(*stub, target, link, descriptors.describe_callee(*stub, target.getName(), flags),
                 /*by_context=*/!is_light);
  llvm::appendToCompilerUsed(module, {&target});  // only the assembly names it now
  return stub;
}

void redirect(llvm::CallBase& call, llvm::Value* callee) {
  call.setCalledOperand(llvm::ConstantExpr::getPointerCast(llvm::cast<llvm::Constant>(callee),
                                                           call.getCalledOperand()->getType()));
}

}  // namespace

bool is_counted_library_call(const llvm::CallBase& call) {
  const llvm::Function* callee = direct_callee(call);
  if (callee == nullptr || !callee->isDeclarationForLinker() || callee->isIntrinsic() ||
      call.getCallingConv() != llvm::CallingConv::C || !can_use_stubs(*call.getFunction())) {
    return false;
  }
  const llvm::StringRef name = callee->getName();
  return can_be_named_in_assembly(name) &&
         (is_chosen_library_function(*callee) || is_in_standard_library(name)) &&
         !is_never_counted(name) && !is_inlined_comparison(call, name) && !is_uncounted_math(call);
}

std::uint32_t library_call_flags(const llvm::Function& function) {
  if (!can_use_stubs(function)) return 0;
  const bool has_math = llvm::any_of(llvm::instructions(function), is_uncounted_math);
  return abi::Descriptor::kCountsLibraryCalls | (has_math ? abi::Descriptor::kMath : 0);
}

void count_library_calls(llvm::Function& function, llvm::Constant* link, Descriptors& descriptors) {
  if (!can_use_stubs(function)) return;
  make_memory_calls_explicit(function);
  for (llvm::Instruction& instruction : llvm::instructions(function)) {
    auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction);
    if (call == nullptr || !is_counted_library_call(*call)) continue;
    llvm::Function& target = *direct_callee(*call);
    for (const auto kind : {llvm::Attribute::ReturnsTwice, llvm::Attribute::NoUnwind}) {
      if (target.hasFnAttribute(kind)) call->addFnAttr(kind);
    }
    call->addFnAttr(llvm::Attribute::get(call->getContext(), kCalleeAttribute, target.getName()));
    redirect(*call, stub_for(target, is_light(function), link, descriptors));
  }
}

void bypass_stubs(llvm::Function& function) {
  for (llvm::Instruction& instruction : llvm::instructions(function)) {
    auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction);
    if (call == nullptr || !call->getAttributes().hasFnAttr(kCalleeAttribute)) continue;
    const llvm::StringRef name =
        call->getAttributes().getFnAttr(kCalleeAttribute).getValueAsString();
    redirect(*call,
             function.getParent()->getOrInsertFunction(name, call->getFunctionType()).getCallee());
    call->setAttributes(
        call->getAttributes().removeFnAttribute(call->getContext(), kCalleeAttribute));
  }
}

}  // namespace arcprof::pass
