// Gives the functions of a work build their counters. That happens before they get their other
// hooks, so that the work is the program's own.
#pragma once

#include <llvm/ADT/MapVector.h>
#include <llvm/IR/Module.h>

#include "pass/descriptors.h"
#include "pass/hooks.h"
#include "pass/selection.h"

namespace arcprof::pass {

class WorkCounters {
 public:
  // Puts in the counters.
  WorkCounters(const Selection& selection, llvm::Constant* link);

  // The WorkDescriptor for the function's entry hook to look for its cell with; or null.
  [[nodiscard]] llvm::Constant* for_entry_hook(const llvm::Function& function) const;

  // Call once for each counted function, when it has its other hooks. A light one has no `hooks`.
  void find_cell(const llvm::Function& function, const Hooks* hooks) const;

  // Call once each function has its descriptor.
  void describe(const Descriptors& descriptors) const;

 private:
  struct Counted {
    llvm::GlobalVariable* descriptor;
    llvm::GlobalVariable* layout;
    std::uint32_t layout_size;
    std::uint32_t counters;
    // They stand for the cell and its counters until those are found.
    llvm::Instruction* pending_cell;
    llvm::Instruction* pending_counters;
  };

  llvm::Constant* link_;
  llvm::MapVector<const llvm::Function*, Counted> counted_;
  llvm::GlobalVariable* spare_cell_ = nullptr;
};

}  // namespace arcprof::pass
