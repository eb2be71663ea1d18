// Which functions get hooks. The compiler writes its choice on each function, as attributes, so
// that the linker needs no settings, and leaves alone what was compiled without the plugin.
#pragma once

#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/SmallString.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/Module.h>

#include "pass/settings/filter.h"

namespace arcprof::pass {

using FunctionSet = llvm::SetVector<llvm::Function*>;

// Makes candidates of the functions that can have hooks.
void mark_candidates(llvm::Module& module, const Filter& filter);

// The candidates that have no hooks yet.
struct Selection {
  FunctionSet counted;
  FunctionSet filtered;  // left out by the user's filter
};

Selection select_functions(llvm::Module& module);

// A candidate's, as the compiler knew them. Link-time optimisation renames and merges.
llvm::StringRef original_symbol(const llvm::Function& function);
llvm::StringRef original_file(const llvm::Function& function);
// Of any function: the first of those, or else its present one.
llvm::StringRef symbol_of(const llvm::Function& function);
// The scope's source file, as the tool reads it from DWARF.
llvm::SmallString<128> path_of(const llvm::DIScope& scope);

bool is_light(const llvm::Function& function);
bool counts_work(const llvm::Function& function);
// Whether the user has asked for the calls of this declared function to be counted.
bool is_chosen_library_function(const llvm::Function& function);

// Keeps a function from being selected, now or when the pass runs again.
void exclude(llvm::Function& function);
void readmit(llvm::Function& function);

}  // namespace arcprof::pass
