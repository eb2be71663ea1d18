#include "runtime/storage/thread_state.h"

namespace arcprof::runtime {

Thread unattached;
constinit thread_local ThreadLocal tls{&unattached, 0, 0, false, false, false, false};

}  // namespace arcprof::runtime
