#include "runtime/storage/thread_state.h"

namespace arcprof::runtime {

Thread unattached;
EmptyArcTable no_arcs;
constinit thread_local ThreadLocal tls{.thread = &unattached, .arcs = &no_arcs.table};

}  // namespace arcprof::runtime
