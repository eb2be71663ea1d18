#include "runtime/mcount/x86_64/layout.h"

#include "runtime/mcount/shadow_stack.h"

namespace arcprof::runtime {

static_assert(offsetof(FrameStack, owner) == FRAMES_OWNER &&
              offsetof(FrameStack, top) == FRAMES_TOP &&
              offsetof(FrameStack, last) == FRAMES_LAST &&
              offsetof(FrameStack, recent) == FRAMES_RECENT);
static_assert(offsetof(Frame, place) == FRAME_PLACE && offsetof(Frame, site) == FRAME_SITE &&
              offsetof(Frame, caller) == FRAME_CALLER && offsetof(Frame, callee) == FRAME_CALLEE &&
              offsetof(Frame, token) == FRAME_TOKEN && sizeof(Frame) == FRAME_SIZE);
static_assert(offsetof(Step, return_address) == STEP_RETURN_ADDRESS &&
              offsetof(Step, hook) == STEP_HOOK && offsetof(Step, site) == STEP_SITE &&
              offsetof(Step, slot.key) == STEP_CALLER && offsetof(Step, slot.calls) == STEP_CALLS &&
              offsetof(Step, slot.next) == STEP_CALLEE);
static_assert(Frame::kNoExit == NO_EXIT && kNearOnStack == NEAR_ON_STACK &&
              RecentSteps::kSize == RECENT_STEPS && RecentSteps::kMultiplier == RECENT_MULTIPLIER);

}  // namespace arcprof::runtime
