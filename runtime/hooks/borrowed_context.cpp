#include "runtime/hooks/borrowed_context.h"

#include "runtime/hooks/hooks.h"
#include "runtime/hooks/stale_frames.h"
#include "runtime/threads/current_context.h"
#include "runtime/tree/timeline.h"

namespace arcprof::runtime {

Handle swap_context(Handle context, std::uint64_t stack_pointer, std::uint64_t return_address) {
  Thread* thread = find_thread();
  if (thread == nullptr) return 0;
  const Handle before = close_stale_frames(*thread, stack_pointer, return_address);
  if (context == 0) return before;
  Node* node = find_node(*thread, context);
  thread->borrowed = node != nullptr ? ref_of(node) : 0;
  if (node == node_at(before)) return before;
  const std::uint64_t now = move_to(*thread, node);
  if (thread->timeline != nullptr && node != nullptr) note_move(*thread->timeline, *node, 0, now);
  return before;
}

Handle swap_context_hook(Handle context) {
  return swap_context(context, address_of(__builtin_dwarf_cfa()),
                      address_of(__builtin_return_address(0)));
}

}  // namespace arcprof::runtime
