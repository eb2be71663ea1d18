#include "pass/descriptors.h"

#include <llvm/Config/llvm-config.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/InstIterator.h>

#include <cstddef>

#include "arcprof/internal/abi.h"
#include "pass/library_calls.h"
#include "pass/selection.h"

namespace arcprof::pass {
namespace {

bool switches_stack(const llvm::Function& function) {
  return llvm::any_of(llvm::instructions(function), [](const llvm::Instruction& instruction) {
    const auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction);
    return call != nullptr && needs_of(*call).resume == CallNeeds::Resume::kAlways &&
           !call->hasFnAttr(llvm::Attribute::ReturnsTwice);
  });
}

}  // namespace

static_assert(offsetof(abi::Descriptor, symbol) == 8 && offsetof(abi::Descriptor, file) == 12 &&
              offsetof(abi::Descriptor, line) == 16);

void keep_near_code([[maybe_unused]] llvm::GlobalVariable& variable) {
#if LLVM_VERSION_MAJOR >= 18
  variable.setCodeModel(llvm::CodeModel::Small);
#endif
}

llvm::Constant* distance(llvm::Constant* from, llvm::Constant* to) {
  using llvm::ConstantExpr;
  llvm::Type* word = llvm::Type::getInt64Ty(from->getContext());
  return ConstantExpr::getTrunc(ConstantExpr::getSub(ConstantExpr::getPtrToInt(to, word),
                                                     ConstantExpr::getPtrToInt(from, word)),
                                llvm::Type::getInt32Ty(from->getContext()));
}

llvm::Constant* Descriptors::text(llvm::StringRef content) {
  llvm::Constant*& known = texts_[content];
  if (known != nullptr) return known;
  llvm::Constant* bytes = llvm::ConstantDataArray::getString(module_->getContext(), content);
  auto* global =
      new llvm::GlobalVariable(*module_, bytes->getType(), /*isConstant=*/true,
                               llvm::GlobalValue::PrivateLinkage, bytes, "__llvm_arcprof_text");
  global->setUnnamedAddr(llvm::GlobalValue::UnnamedAddr::Global);  // the linker merges equal ones
  global->setAlignment(llvm::Align(1));
  keep_near_code(*global);
  known = global;
  return known;
}

llvm::Constant* Descriptors::describe(llvm::Function& function, std::uint32_t flags) {
  const llvm::DISubprogram* debug = function.getSubprogram();
  const std::uint32_t line = debug != nullptr ? debug->getLine() & abi::Descriptor::kLineMask : 0;
  if (switches_stack(function)) flags |= abi::Descriptor::kSwitchesStack;
  llvm::GlobalVariable* descriptor =
      emit(function, original_symbol(function), original_file(function), line | flags);
  // With setSection(), ThinLTO would import no function that refers to it.
  descriptor->addAttribute(
      "data-section", inlined_.contains(&function) ? abi::kInlinedSection : abi::kFunctionsSection);
  return described_[&function] = descriptor;
}

llvm::Constant* Descriptors::describe_callee(llvm::Function& owner, llvm::StringRef symbol,
                                             std::uint32_t flags) {
  return emit(owner, symbol, "", flags);
}

llvm::GlobalVariable* Descriptors::emit(llvm::Function& owner, llvm::StringRef symbol,
                                        llvm::StringRef file, std::uint32_t line_and_flags) {
  llvm::IntegerType* i64 = llvm::Type::getInt64Ty(module_->getContext());
  llvm::IntegerType* i32 = llvm::Type::getInt32Ty(module_->getContext());
  auto* type = llvm::StructType::get(i64, i32, i32, i32, i32);
  // Sanitizers leave globals alone whose names start with __llvm.
  auto* descriptor = new llvm::GlobalVariable(*module_, type, /*isConstant=*/false,
                                              llvm::GlobalValue::PrivateLinkage, nullptr,
                                              "__llvm_arcprof_function");
  const bool has_arc_hook =
      (line_and_flags & (abi::Descriptor::kLight | abi::Descriptor::kLibrary)) != 0;
  descriptor->setInitializer(llvm::ConstantStruct::get(
      type, {llvm::ConstantInt::get(i64, has_arc_hook ? abi::Descriptor::kNoArcKey : 0),
             distance(descriptor, text(symbol)), distance(descriptor, text(file)),
             llvm::ConstantInt::get(i32, line_and_flags), llvm::ConstantInt::get(i32, 0)}));
  descriptor->setAlignment(llvm::Align(alignof(abi::Descriptor)));
  keep_near_code(*descriptor);

  descriptor->setComdat(owner.getComdat());  // so that it is discarded with its function
  return descriptor;
}

}  // namespace arcprof::pass
