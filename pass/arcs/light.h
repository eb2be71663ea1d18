// The hooks of a light build. A function gets the arc hook at its start, and nothing at its end.
//
// That hook knows the caller by the return address, which a tail call hands on. So a tail call that
// can be made an ordinary one is. Before any other direct one stands a second arc hook, which tells
// the tool how many of the calls from that return address have come by this jump.
#pragma once

#include <llvm/IR/Module.h>

#include "pass/descriptors.h"
#include "pass/tail_calls.h"

namespace arcprof::pass {

// Call before any hook goes in. Returns the flags for the function's descriptor.
std::uint32_t prepare_light_function(llvm::Function& function, const Jumps& jumps);

// `first` is the function's first instruction after its allocas.
void add_light_hooks(llvm::Instruction* first, llvm::Constant* link, llvm::Constant* descriptor,
                     const Jumps& jumps, Descriptors& descriptors);

}  // namespace arcprof::pass
