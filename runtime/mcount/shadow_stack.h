// Each thread's list of its open frames of mcount code. A function that the plugin built keeps its
// token in its own frame, but mcount code has no place for one.
//
//   the real stack            the shadow stack
//   | main  | <---place---    bottom + 1:  site, caller, callee, token
//   | parse | <---place---    bottom + 2
//   | (gone)| <---place---    top          has returned, which nothing has shown yet
//
// mcount has no exit hook, and return addresses are left alone. So a frame stays here, and its node
// stays current, until a later call or a sample shows that it is gone: the stack has risen past it,
// its return address has been overwritten, or the code of an outer frame is running. The same tests
// find the frames that a jump or an exception abandons. Plugin-built frames may lie between these,
// and are not listed.
#pragma once

#include <ucontext.h>

#include "runtime/base/own_stack.h"
#include "runtime/mcount/arc_cache.h"

namespace arcprof::runtime {

struct Frame {
  // Values of `token`, besides those of timed calls.
  static constexpr std::uint64_t kUntimed = 0;
  static constexpr std::uint64_t kNoExit = 1;   // entered through mcount
  static constexpr std::uint64_t kResumed = 2;  // seen running after its stack had been left

  // Above the places of its callees. For kNoExit that of the return address, else the stack's top.
  std::uint64_t place;
  const McountSite* site;
  Handle caller;
  Handle callee;
  std::uint64_t token;
};

// Frames that are further apart may be on different stacks.
inline constexpr std::uint64_t kNearOnStack = 16 << 10;

struct ShadowStack {
  Thread* owner;  // of the handles in it
  Frame* top;
  Frame* bottom;  // stands for no call, and is never gone
  Frame* last;
  RecentArcs* recent;
  OwnStack memory;

  [[nodiscard]] std::uint64_t hash() const { return hash_of(address_of(owner)); }

  // Makes `frame` the one above `below`, and current, and returns it. A full stack forgets its top.
  Frame* push(Frame* below, const Frame& frame) {
    Frame* next = below != last ? below + 1 : below;
    do {  // again, if a signal handler has put its own frame there meanwhile
      next->place = frame.place;
      compiler_barrier();
      next->site = frame.site;
      next->caller = frame.caller;
      next->callee = frame.callee;
      next->token = frame.token;
      compiler_barrier();
      top = next;
      owner->current = frame.callee;
      compiler_barrier();
    } while (next->place != frame.place);
    return next;
  }
};

// Null until the thread runs mcount code.
extern constinit thread_local ShadowStack* own_shadow_stack asm("arcprof_own_shadow_stack");

// The calling thread's, made or carried over a fork if need be. Null if memory has run out.
ShadowStack* shadow_stack_of(Thread& thread);

// Null as for learn_site().
const McountSite* site_of(Thread& thread, const HookCall& call);

// Where a call comes from. Use this and not Thread::current, which a signal handler that was built
// with -pg may have changed again.
struct CallOrigin {
  Frame* top;
  Handle caller;
  bool proven;  // by the return address alone
};

// Drops the frames that a call through `site` shows to be gone, and makes its caller current.
// `place` is as in a Frame.
CallOrigin return_to_caller(ShadowStack& frames, const McountSite& site, std::uint64_t place);

// Drops all above this frame, and makes it current.
void return_to(ShadowStack& frames, const Frame* frame);

// The node of the innermost frame that was open when a signal came. Changes no frame.
Node& node_at_signal(const GlobalLock& guard, Thread& thread, const ucontext_t& context);

}  // namespace arcprof::runtime
