#include "runtime/hooks/stale_frames.h"

#include <algorithm>

#include "runtime/hooks/tail_calls.h"

namespace arcprof::runtime {
namespace {

constexpr std::uint64_t kDeepestStack = 256 << 10;
constexpr std::uint64_t kBeyondOutermostCall = 8 << 10;  // it may have begun higher this time
constexpr int kMostFramesSearched = 64;

struct Words {
  const std::uint64_t* begin = nullptr;
  const std::uint64_t* end = nullptr;
};

// The stack above the function that is being entered. Empty unless it is the thread's own, and not
// a fiber's or an alternate one.
Words stack_above(const Thread& thread, const std::uint64_t* frame) {
  const std::uint64_t here = address_of(frame);
  const std::uint64_t low = std::min(here, thread.outermost_call);
  const std::uint64_t high = std::max(here, thread.outermost_call);
  if (high - low > kDeepestStack) return {};
  std::uint64_t end = round_up(low + 1, cpu::kPageSize);
  while (end < high + kBeyondOutermostCall && is_readable(end)) end += cpu::kPageSize;
  if (end < high) return {};
  return {frame, reinterpret_cast<const std::uint64_t*>(end)};
}

// A frame that is open has left a return address on the stack.
bool may_be_open(const Node& node, const Words& stack) {
  const CodeRange code = code_of(node.function);
  if (code.start == code.end) return node.function != 0 || node.parent == 0;
  return std::any_of(stack.begin, stack.end,
                     [&](std::uint64_t word) { return code.holds_return(word); });
}

Node* innermost_on_stack(const Thread& thread, const Node& current, std::uint64_t place,
                         std::uint64_t return_address) {
  const Node& innermost = is_system_site(current) ? at<Node>(current.parent) : current;
  if (is_mcount_function(innermost)) return nullptr;  // mcount/shadow_stack.h has seen to those
  const CodeRange own = code_of(innermost.function);
  if (own.start == own.end || own.holds_return(return_address)) return nullptr;
  if (ref_of(&current) == thread.borrowed) return nullptr;  // its frames are not on this stack
  for (Ref next = innermost.parent; next != 0; next = at<Node>(next).parent) {
    if (code_of(at<Node>(next).function).holds_return(return_address)) return &at<Node>(next);
  }

  // The caller is uninstrumented.
  if (cpu::is_signal_return(return_address)) return nullptr;
  const Words stack = stack_above(thread, reinterpret_cast<const std::uint64_t*>(place));
  if (stack.begin == stack.end || may_be_open(innermost, stack)) return nullptr;
  Node* next = &at<Node>(innermost.parent);
  for (int depth = 0; depth < kMostFramesSearched; ++depth, next = &at<Node>(next->parent)) {
    if (may_be_open(*next, stack)) return next;
  }
  return nullptr;
}

}  // namespace

Node* find_survivor(const Thread& thread, const Node& current, std::uint64_t place,
                    std::uint64_t return_address) {
  if (thread.tracks_fibers) return nullptr;  // fibers.h has found the caller
  Node* survivor = innermost_on_stack(thread, current, place, return_address);
  return survivor != nullptr && !has_jumped_below(*survivor, place) ? survivor : nullptr;
}

}  // namespace arcprof::runtime
