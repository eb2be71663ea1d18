// The runtime's part in tail calls. include/arcprof/internal/abi.h gives the whole scheme.
#include "runtime/hooks/tail_calls.h"

#include "runtime/hooks/hooks.h"
#include "runtime/threads/current_context.h"

namespace arcprof::runtime {

bool has_jumped_below(const Node& frame, std::uint64_t place) {
  const std::uint64_t base = tls.tail_base;
  if (base % 2 == 0 || base < place) return false;
  const CodeRange code = code_of(frame.function);
  if (!is_readable(base - 1 - cpu::kReturnAddressReach) || !is_readable(base - 1 - sizeof base))
    return false;
  const auto* end = reinterpret_cast<const std::uint64_t*>(base - 1);
  constexpr std::uint64_t kWords = cpu::kReturnAddressReach / 8;
  for (const auto* word = end - kWords; word != end; ++word) {
    if (code.holds_return(*word)) return true;
  }
  return false;
}

// A timed call can end only at an exit hook, so its frame should stay. An endless chain soon
// repeats a function, and then no call in it is an outermost one.
extern "C" std::uint64_t arcprof_may_keep_frame(std::uint64_t is_small, std::uint64_t token) {
  Thread* thread = find_thread();
  Node* current = thread != nullptr ? find_node(*thread, thread->current) : nullptr;
  if (current == nullptr) return 0;
  const Node& frame = frame_of(*current);
  const Node* caller = find_node(*thread, caller_of(token));
  if (is_small != 0 && caller != nullptr && frame.parent == ref_of(caller) && is_outermost(frame)) {
    return 1;
  }
  if ((token & kTimed) != 0) charge_interval(*thread, *current);
  return 0;
}

extern "C" void arcprof_note_jump(abi::Descriptor& descriptor, std::uint64_t /*unused*/,
                                  std::uint64_t code) {
  if (find_thread() == nullptr) return;
  const GlobalLock guard;
  __atomic_fetch_or(&descriptor.line, abi::Descriptor::kHasJumped, __ATOMIC_RELAXED);
  if (const Ref function = register_function(guard, descriptor, code))
    at<format::Function>(function).record.flags |= format::Function::kHasJumped;
  publish(guard);
}

}  // namespace arcprof::runtime
