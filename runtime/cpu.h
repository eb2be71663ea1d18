// Everything that the runtime knows about the processor. Each machine's folder defines the same
// names.
#pragma once

#ifdef __x86_64__
#include "runtime/x86_64/cpu.h"  // IWYU pragma: export
#else
#error "The runtime does not support this machine."
#endif
