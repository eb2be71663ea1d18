// Takes hooks out again, for link-time optimisation (LTO). The compiler cannot know which linker
// will follow, so it always puts hooks in. A linker that loads the plugin takes them out, inlines,
// and instruments what is left.
#pragma once

#include <llvm/ADT/SmallPtrSet.h>
#include <llvm/IR/Instructions.h>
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

// For inline assembly that goes in before the function has UndoNotes.
void mark_as_hook(llvm::CallBase& call);
bool is_hook(const llvm::Instruction& instruction);

// Hooks must stay in their own function's frame.
void prevent_inlining(llvm::Function& function);

// Keeps a tail call an ordinary one.
void prevent_jump(llvm::CallInst& call);

// Lets the tool unwind through the function, also under -fno-asynchronous-unwind-tables.
void need_unwind_table(llvm::Function& function);

// Returns whether the module changed.
bool remove_hooks(llvm::Module& module);

}  // namespace arcprof::pass
