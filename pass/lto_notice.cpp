#include "pass/lto_notice.h"

#include <llvm/Config/llvm-config.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

#include <string>

#include "pass/module_link.h"
#include "pass/selection.h"

namespace arcprof::pass {
namespace {

constexpr char kNoticeFunction[] = "__llvm_arcprof_lto_notice";

std::string notice_text() {
  const std::string remedy = LLVM_VERSION_MAJOR < 15
                                 ? "Use clang 15 or later through arcprof-cc"
                                 : "Link through arcprof-cc, with GNU ld, gold, mold or lld " +
                                       std::to_string(LLVM_VERSION_MAJOR);
  return "arcprof: in this link the hooks keep -flto from inlining across files, so the program "
         "makes calls that its plain build does not. " +
         remedy + ", or build both without -flto.";
}

bool awaits_inlining(const llvm::Module& module, const Arguments& arguments) {
  // The compiler itself makes machine code for a fat object, and would print the line each time.
  const bool is_fat = llvm::is_contained(arguments, llvm::StringRef("-ffat-lto-objects"));
  return is_for_lto(module) && !is_fat && llvm::any_of(module, [](const llvm::Function& function) {
           return !function.isDeclaration() && !function.hasOptNone();
         });
}

}  // namespace

bool is_for_lto(const llvm::Module& module) {
  return module.getModuleFlag("EnableSplitLTOUnit") != nullptr;
}

void add_lto_notice(llvm::Module& module, const Arguments& arguments) {
  if (module.getFunction(kNoticeFunction) != nullptr || !awaits_inlining(module, arguments)) return;
  auto* type = llvm::FunctionType::get(llvm::Type::getVoidTy(module.getContext()), false);
  llvm::Function* notice = llvm::Function::createWithDefaultAttr(
      type, llvm::GlobalValue::ExternalLinkage, 0, kNoticeFunction, &module);
  keep_one_copy(*notice, kNoticeFunction);
  exclude(*notice);
  llvm::IRBuilder<> builder(llvm::BasicBlock::Create(module.getContext(), "", notice));
  builder.CreateCall(type, llvm::InlineAsm::get(type, ".print \"" + notice_text() + "\"", "",
                                                /*hasSideEffects=*/true));
  builder.CreateRetVoid();
  llvm::appendToCompilerUsed(module, {notice});
}

bool silence_lto_notice(llvm::Module& module) {
  llvm::Function* notice = module.getFunction(kNoticeFunction);
  if (notice == nullptr || notice->isDeclaration()) return false;
  for (llvm::Instruction& instruction : llvm::make_early_inc_range(notice->front())) {
    if (llvm::isa<llvm::CallInst>(instruction)) instruction.eraseFromParent();
  }
  return true;
}

}  // namespace arcprof::pass
