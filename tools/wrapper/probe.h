#pragma once

#include "tools/wrapper/invocation.h"

namespace arcprof::wrapper {

// Whether a build system is only trying the compiler out. Such a program must get no hooks, or
// running it would leave a profile behind, and no message, which would count as a failure.
bool is_probe(const Invocation& invocation);

}  // namespace arcprof::wrapper
