// Starts the runtime for mcount code. Such code has no constructor that could do so, and so its
// first call does. That call may come very early, before libc or even the runtime is ready.
#pragma once

#include <cstdint>

namespace arcprof::runtime {

// The entry points return at once if this is negative.
enum class HookState : std::int8_t { kOff = -1, kNew, kOn };
extern HookState hook_state asm("arcprof_hook_state");

// Until they are, the loader may not even have relocated the runtime.
inline bool are_hooks_on() {
  HookState state = HookState::kNew;
  __atomic_load(&hook_state, &state, __ATOMIC_ACQUIRE);
  return state == HookState::kOn;
}

// False if nothing is recorded, or if the hook runs too early, in an ifunc resolver.
bool start_from_hook(std::uint64_t hook);

// Starts recording, and returns the state that follows. runtime/process/ defines it: the first hook
// can run before any constructor, so nothing could have registered a callback.
HookState start_for_mcount();

}  // namespace arcprof::runtime
