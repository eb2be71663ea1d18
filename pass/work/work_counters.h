// Gives the functions of a work build their counters. That happens before they get their other
// hooks, so that the work is the program's own.
#pragma once

#include <llvm/IR/Module.h>

#include <vector>

#include "pass/descriptors.h"
#include "pass/selection.h"

namespace arcprof::pass {

class WorkCounters {
 public:
  // Puts in the counters.
  WorkCounters(const Selection& selection, llvm::Constant* link);

  // Call once each function has its descriptor.
  void describe(const Descriptors& descriptors) const;

 private:
  struct Counted {
    llvm::Function* function;
    llvm::GlobalVariable* descriptor;
    llvm::GlobalVariable* layout;
    std::uint32_t layout_size;
    std::uint32_t counters;
  };

  std::vector<Counted> counted_;
  llvm::GlobalVariable* spare_cell_ = nullptr;
};

}  // namespace arcprof::pass
