#pragma once

#include "runtime/sampler/full_stacks.h"

namespace arcprof::preload {

// Only for an exported function itself, or one that is always inlined into it.
[[gnu::always_inline]] inline runtime::CallRegisters this_call() {
  return {runtime::address_of(__builtin_return_address(0)),
          runtime::address_of(__builtin_dwarf_cfa()),
          *static_cast<const std::uint64_t*>(__builtin_frame_address(0))};
}

}  // namespace arcprof::preload
