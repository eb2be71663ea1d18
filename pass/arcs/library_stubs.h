// Counts the calls that instrumented code makes into libraries. Each goes to a stub, which has the
// arc hook and then jumps to the library's function:
//
//   call malloc     becomes     call STUB        STUB: count the call; jmp malloc
//
// So a call site does not grow, and the function finds its arguments and return address as ever. A
// module has one stub for each function, which no other module sees.
#pragma once

#include <llvm/IR/Module.h>

#include <cstdint>

#include "pass/descriptors.h"

namespace arcprof::pass {

// Whether this call of a counted function will go through a stub.
bool is_counted_library_call(const llvm::CallBase& call);

// The descriptor's flags that say how far the function's library calls will be counted.
std::uint32_t library_call_flags(const llvm::Function& function);

// Call after the hooks have gone in, since those go by the names of the callees.
void count_library_calls(llvm::Function& function, llvm::Constant* link, Descriptors& descriptors);

// Sends the function's calls straight to the libraries again.
void bypass_stubs(llvm::Function& function);

}  // namespace arcprof::pass
