// Takes hooks out again, for link-time optimisation (LTO). The compiler cannot know which linker
// will follow, so it always puts hooks in. A linker that loads the plugin takes them out, inlines,
// and instruments what is left.
#pragma once

#include <llvm/ADT/SmallPtrSet.h>
#include <llvm/IR/Module.h>

#include <string>

namespace arcprof::pass {

// Lives while a function gets its hooks, and then writes on it how to take them out.
class UndoNotes {
 public:
  explicit UndoNotes(llvm::Function& function);
  UndoNotes(const UndoNotes&) = delete;
  UndoNotes& operator=(const UndoNotes&) = delete;
  ~UndoNotes();

 private:
  llvm::Function* function_;
  std::string notes_;
  llvm::SmallPtrSet<const llvm::Instruction*, 4> own_assembly_;
};

// Hooks must stay in their own function's frame.
void prevent_inlining(llvm::Function& function);

// Returns whether the module changed.
bool remove_hooks(llvm::Module& module);

}  // namespace arcprof::pass
