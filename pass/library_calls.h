// What the pass knows about functions of the C and C++ libraries: which may block, change signal
// settings, replace the process or switch stacks. The runtime wraps no library function, so the
// pass puts a hook around each such call instead.
#pragma once

#include <llvm/IR/InstrTypes.h>

#include <cstdint>

#include "arcprof/internal/abi.h"

namespace arcprof::pass {

// What the runtime must be told around a call.
struct CallNeeds {
  enum class Resume : std::uint8_t { kNever, kIfNonZero, kAlways };

  abi::LibraryCall before = abi::LibraryCall::kNone;
  abi::LibraryCall after = abi::LibraryCall::kNone;
  Resume resume = Resume::kNever;  // the call may come back by a jump, or from another stack
  abi::Wait wait = abi::Wait::kUnknown;

  [[nodiscard]] bool any() const {
    return before != abi::LibraryCall::kNone || after != abi::LibraryCall::kNone ||
           resume != Resume::kNever;
  }
};

CallNeeds needs_of(const llvm::CallBase& call);

// The function that a call names, also through a cast or an alias; null for an indirect call.
llvm::Function* direct_callee(const llvm::CallBase& call);

}  // namespace arcprof::pass
