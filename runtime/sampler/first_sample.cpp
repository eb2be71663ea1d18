#include "runtime/sampler/first_sample.h"

#include "runtime/sampler/sampler.h"
#include "runtime/sampler/stack_excerpts.h"

namespace arcprof::runtime {

void sample_at_first_tick(const Thread& thread) {
  if (const std::uint64_t tick_ns = tick_if_it_limits(thread)) {
    round_up_next_weight(tick_ns);
    sample_soon(thread);
  }
}

}  // namespace arcprof::runtime
