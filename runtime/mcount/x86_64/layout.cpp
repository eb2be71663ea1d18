#include "runtime/mcount/x86_64/layout.h"

#include "runtime/mcount/shadow_stack.h"

namespace arcprof::runtime {

static_assert(offsetof(ShadowStack, owner) == SHADOW_OWNER &&
              offsetof(ShadowStack, top) == SHADOW_TOP &&
              offsetof(ShadowStack, last) == SHADOW_LAST &&
              offsetof(ShadowStack, recent) == SHADOW_RECENT);
static_assert(offsetof(Frame, place) == FRAME_PLACE && offsetof(Frame, site) == FRAME_SITE &&
              offsetof(Frame, caller) == FRAME_CALLER && offsetof(Frame, callee) == FRAME_CALLEE &&
              offsetof(Frame, token) == FRAME_TOKEN && sizeof(Frame) == FRAME_SIZE);
static_assert(offsetof(CachedArc, return_address) == ARC_RETURN_ADDRESS &&
              offsetof(CachedArc, hook) == ARC_HOOK && offsetof(CachedArc, site) == ARC_SITE &&
              offsetof(CachedArc, slot.key) == ARC_CALLER &&
              offsetof(CachedArc, slot.calls) == ARC_CALLS &&
              offsetof(CachedArc, slot.next) == ARC_CALLEE);
static_assert(Frame::kNoExit == NO_EXIT && kNearOnStack == NEAR_ON_STACK &&
              RecentArcs::kSize == RECENT_ARCS && RecentArcs::kMultiplier == RECENT_MULTIPLIER);

}  // namespace arcprof::runtime
