#include "pass/arcs/memory_calls.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

#include <bitset>
#include <cstdint>

#include "pass/hooks.h"

namespace arcprof::pass {
namespace {

constexpr std::uint64_t kLongestUnoptimisedCopy = 32;

bool has_feature(const llvm::Function& function, llvm::StringRef feature) {
  return function.getFnAttribute("target-features").getValueAsString().contains(feature);
}

// The bytes that one store is sure to take.
std::uint64_t store_width(const llvm::Function& function) {
  if (has_feature(function, "+strict-align")) return 1;
  if (function.hasFnAttribute(llvm::Attribute::NoImplicitFloat) || has_feature(function, "-sse2") ||
      has_feature(function, "-neon")) {
    return 8;
  }
  const bool prefers_narrow =
      function.getFnAttribute("prefer-vector-width").getValueAsString() == "128";
  return has_feature(function, "+avx2") && !prefers_narrow ? 32 : 16;
}

// LLVM's own limits. With a profile, it uses those for size in cold blocks.
std::uint64_t most_stores(const llvm::Function& function, llvm::Intrinsic::ID kind) {
  const bool for_size = function.hasOptSize() || function.hasProfileData();
  const bool on_aarch64 = is_aarch64(*function.getParent());
  if (kind == llvm::Intrinsic::memset) return for_size ? 8 : on_aarch64 ? 32 : 16;
  if (kind == llvm::Intrinsic::memcpy) return for_size ? 4 : on_aarch64 ? 16 : 8;
  return for_size || on_aarch64 ? 4 : 8;
}

bool needs_no_call(const llvm::MemIntrinsic& operation) {
  const llvm::Function& function = *operation.getFunction();
  const llvm::Intrinsic::ID kind = operation.getIntrinsicID();
  if (has_feature(function, "+mops")) return true;  // Arm's instructions for all three
  const auto* length = llvm::dyn_cast<llvm::ConstantInt>(operation.getLength());
  if (length == nullptr) return false;
  const std::uint64_t size = length->getZExtValue();
  if (function.hasOptNone())
    return kind == llvm::Intrinsic::memcpy && size <= kLongestUnoptimisedCopy;
  const std::uint64_t width = store_width(function);
  // What is too short for the widest vector goes in words, and not in narrower vectors.
  const std::uint64_t odd_stores = size % width / 8 + std::bitset<3>(size % width).count();
  const bool may_overlap = kind != llvm::Intrinsic::memmove && !operation.isVolatile();
  return size / width + (may_overlap ? std::min<std::uint64_t>(odd_stores, 1) : odd_stores) <=
         most_stores(function, kind);
}

// Empty for the variants that never become a call.
llvm::StringRef function_for(const llvm::MemIntrinsic& operation) {
  const auto* transfer = llvm::dyn_cast<llvm::MemTransferInst>(&operation);
  if (operation.getDestAddressSpace() != 0 ||
      (transfer != nullptr && transfer->getSourceAddressSpace() != 0)) {
    return {};
  }
  switch (operation.getIntrinsicID()) {
    case llvm::Intrinsic::memcpy:
      return "memcpy";
    case llvm::Intrinsic::memmove:
      return "memmove";
    case llvm::Intrinsic::memset:
      return "memset";
    default:
      return {};
  }
}

void replace_with_call(llvm::MemIntrinsic& operation, llvm::StringRef name) {
  llvm::IRBuilder<> builder(&operation);
  llvm::Value* to = operation.getRawDest();
  llvm::Value* from = operation.getArgOperand(1);
  if (from->getType()->isIntegerTy()) from = builder.CreateZExt(from, builder.getInt32Ty());
  llvm::Value* size = builder.CreateZExtOrTrunc(operation.getLength(), builder.getInt64Ty());
  llvm::Module& module = *operation.getModule();
  llvm::FunctionCallee callee = module.getOrInsertFunction(name, to->getType(), to->getType(),
                                                           from->getType(), size->getType());
  if (auto* declared = llvm::dyn_cast<llvm::Function>(callee.getCallee());
      declared != nullptr && module.getRtLibUseGOT()) {
    declared->addFnAttr(llvm::Attribute::NonLazyBind);
  }
  builder.CreateCall(callee, {to, from, size})->setDoesNotThrow();
  operation.eraseFromParent();
}

}  // namespace

void make_memory_calls_explicit(llvm::Function& function) {
  for (llvm::Instruction& instruction : llvm::make_early_inc_range(llvm::instructions(function))) {
    auto* operation = llvm::dyn_cast<llvm::MemIntrinsic>(&instruction);
    if (operation == nullptr) continue;
    const llvm::StringRef name = function_for(*operation);
    if (name.empty() || needs_no_call(*operation)) continue;
    // The file that defines the function must not be made to call it where it did not.
    const llvm::GlobalValue* namesake = function.getParent()->getNamedValue(name);
    if (namesake == nullptr || namesake->isDeclaration()) replace_with_call(*operation, name);
  }
}

bool is_inlined_comparison(const llvm::CallBase& call, llvm::StringRef callee) {
  const llvm::Function& function = *call.getFunction();
  if ((callee != "memcmp" && callee != "bcmp") || call.arg_size() != 3 || call.isNoBuiltin() ||
      function.hasOptNone() || function.hasMinSize()) {
    return false;
  }
  const auto* length = llvm::dyn_cast<llvm::ConstantInt>(call.getArgOperand(2));
  // Two loads from each side. Only a test for equality can use vectors.
  const std::uint64_t width = callee == "bcmp" ? store_width(function) : 8;
  return length != nullptr && length->getZExtValue() <= 2 * width;
}

}  // namespace arcprof::pass
