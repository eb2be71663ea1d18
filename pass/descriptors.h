// Emits each function's descriptor (abi::Descriptor): a small record in the binary with its symbol,
// file and line. The entry hook names the function to the runtime by that record.
#pragma once

#include <llvm/ADT/StringMap.h>
#include <llvm/IR/Module.h>

#include <cstdint>

#include "pass/selection.h"

namespace arcprof::pass {

// Emits each function's abi::Descriptor.
class Descriptors {
 public:
  // `inlined` has the functions whose code may also run inside others.
  Descriptors(llvm::Module& module, FunctionSet inlined)
      : module_(&module), inlined_(std::move(inlined)) {}

  // `flags` are abi::Descriptor's.
  llvm::Constant* describe(llvm::Function& function, std::uint32_t flags);
  // What that has returned for the function.
  [[nodiscard]] llvm::Constant* of(const llvm::Function& function) const {
    return described_.lookup(&function);
  }
  // For an arc hook in `owner` that counts its calls of `symbol`.
  llvm::Constant* describe_callee(llvm::Function& owner, llvm::StringRef symbol,
                                  std::uint32_t flags);

 private:
  llvm::GlobalVariable* emit(llvm::Function& owner, llvm::StringRef symbol, llvm::StringRef file,
                             std::uint32_t line_and_flags);
  llvm::Constant* text(llvm::StringRef content);

  llvm::Module* module_;
  FunctionSet inlined_;
  llvm::StringMap<llvm::Constant*> texts_;
  llvm::DenseMap<const llvm::Function*, llvm::Constant*> described_;
};

// Hooks and notes reach their data by 32-bit distances. Under the large code model LLVM would put
// it beyond the program's own large data.
void keep_near_code(llvm::GlobalVariable& variable);

// The 32-bit distance from `from` to `to`, which the linker works out.
llvm::Constant* distance(llvm::Constant* from, llvm::Constant* to);

}  // namespace arcprof::pass
