// What mcount and the hooks of -finstrument-functions call, through entry_points.S.
#include <algorithm>
#include <bit>

#include "runtime/base/settings.h"
#include "runtime/hooks/hooks.h"
#include "runtime/hooks/stale_frames.h"
#include "runtime/mcount/init.h"
#include "runtime/mcount/shadow_stack.h"
#include "runtime/threads/current_context.h"

namespace arcprof::runtime {
namespace {

// Null if the thread or the process is new, or if the runtime itself has called the program.
[[gnu::always_inline]] inline ShadowStack* ready_shadow_stack() {
  if (!are_hooks_on()) return nullptr;
  ShadowStack* frames = own_shadow_stack;
  return frames != nullptr && frames->owner == tls.thread && fork_wiped->same_process ? frames
                                                                                      : nullptr;
}

// Null if nothing can be recorded.
ShadowStack* find_shadow_stack() {
  // _Fork runs no handler, and Thread::current is in the file, where the parent has moved on.
  if (!fork_wiped->same_process && tls.current_at_fork == 0 && own_shadow_stack != nullptr)
    tls.current_at_fork = own_shadow_stack->top->callee;
  Thread* thread = find_thread();
  return thread != nullptr ? shadow_stack_of(*thread) : nullptr;
}

// Null below a lost call, and if room has run out.
CachedArc* arc_from(Thread& thread, const CallOrigin& origin, const McountSite& site,
                    std::uint64_t place) {
  Handle handle = origin.caller;
  for (bool searched = origin.proven;; searched = true) {
    Node* caller = find_node(thread, handle);
    if (caller == nullptr) return nullptr;
    if (node_at(handle) != caller) handle = handle_of(*caller);  // it was another thread's
    const Handle key = handle + (origin.proven ? 0 : CachedArc::kUnproven);
    CachedArc* arc = find_arc(key, site);
    if (arc != nullptr || is_out_of_space()) return arc;
    // A jump may have abandoned plugin-built frames.
    const Node* survivor =
        searched ? nullptr : find_survivor(thread, *caller, place, site.call.return_address);
    if (survivor == nullptr) {
      run_as_overhead(thread, *caller, [&](const GlobalLock& guard) {
        arc = make_arc(guard, thread, *caller, key, site);
      });
      return arc;
    }
    handle = handle_of(*survivor);
    arcprof_leave(0, handle);
  }
}

// As for plugin-built functions: often at first, then ever more seldom.
void consider_untiming(CachedArc& arc) {
  const Edge& edge = arc.edge();
  const std::uint64_t stride = std::max<std::uint64_t>(std::bit_floor(edge.calls) / 4, 8);
  if (settings.mode == format::Mode::kExact || (edge.calls & (stride - 1)) != 0) return;
  const std::uint32_t number = at<format::Function>(at<Node>(edge.callee).function).number;
  if (calls_if_hot_and_short(at<Edge>(find_edge(at<Node>(edge.caller), number))) != 0)
    arc.stop_timing();
}

[[gnu::noinline]] void enter_timed(ShadowStack& frames, Frame* below, CachedArc& arc,
                                   std::uint64_t place) {
  consider_untiming(arc);
  const std::uint64_t token = enter_timed(*frames.owner, arc.edge());
  frames.push(below, {place, arc.site, arc.caller(), arc.callee(), token});
}

[[gnu::always_inline]] inline void take_arc(ShadowStack& frames, Frame* below, CachedArc& arc,
                                            std::uint64_t place, bool has_exit) {
  if (has_exit && arc.is_timed()) return enter_timed(frames, below, arc, place);
  cpu::add(arc.slot.calls, 1);
  frames.push(below, {place, arc.site, arc.caller(), arc.callee(),
                      has_exit ? Frame::kUntimed : Frame::kNoExit});
}

void lose_call() {
  if (header != nullptr && !tls.in_libc)
    __atomic_fetch_add(&header->lost_calls, 1, __ATOMIC_RELAXED);
}

[[gnu::noinline]] void enter_slowly(std::uint64_t place, std::uint64_t return_address,
                                    std::uint64_t hook, std::uint64_t function) {
  if (!are_hooks_on() && !start_from_hook(hook)) return;
  ShadowStack* frames = find_shadow_stack();
  if (frames == nullptr) return lose_call();
  Thread* thread = frames->owner;
  const McountSite* site = site_of(*thread, {return_address, hook, function});
  if (site == nullptr) return lose_call();
  if (site->callee == nullptr) return;

  CallOrigin origin = return_to_caller(*frames, *site, place);
  // dlclose may give the hook's address to other code, but not while a caller in its module runs.
  origin.proven &= site->load->lasts || (site->load == origin.top->site->load &&
                                         site->origin != McountSite::Origin::kPlugin);
  if (CachedArc* arc = arc_from(*thread, origin, *site, place))
    return take_arc(*frames, origin.top, *arc, place, function != 0);
  lose_call();
  frames->push(origin.top, {place, site, origin.caller, nowhere(),
                            function != 0 ? Frame::kUntimed : Frame::kNoExit});
}

[[gnu::always_inline]] inline void leave_top(ShadowStack& frames) {
  Frame* top = frames.top;
  const std::uint64_t token = top->token;
  const Handle caller = top->caller;
  compiler_barrier();
  frames.top = top - 1;
  if (token > Frame::kResumed) {
    arcprof_leave(0, token);
  } else {
    frames.owner->current = caller;
  }
}

bool is_frame_of(const Frame& frame, std::uint64_t function, std::uint64_t return_address) {
  return frame.site->call.function == function && frame.site->call.return_address == return_address;
}

// Without a frame the call was not counted, or has been forgotten and will be found gone.
[[gnu::noinline]] void exit_slowly(std::uint64_t function, std::uint64_t return_address) {
  if (!are_hooks_on() || own_shadow_stack == nullptr) return;
  ShadowStack* frames = find_shadow_stack();
  if (frames == nullptr) return;
  for (const Frame* frame = frames->top; frame != frames->bottom; --frame) {
    if (is_frame_of(*frame, function, return_address) ||
        (frame->token == Frame::kResumed && frame->site->call.function == function)) {
      return_to(*frames, frame);
      return leave_top(*frames);
    }
  }
}

// Whether `below` is high enough on the stack to be open. An inlined copy shares its holder's
// place.
[[gnu::always_inline]] inline bool may_be_open(const Frame& below, const CachedArc& arc,
                                               std::uint64_t place, bool has_exit) {
  return below.place > place || (has_exit && below.place == place && below.site != arc.site);
}

[[gnu::noinline]] void enter_by_table(std::uint64_t place, std::uint64_t return_address,
                                      std::uint64_t hook, std::uint64_t function, Frame* below,
                                      Handle caller) {
  const HookCall call{return_address, hook, function};
  CachedArc* arc = find_proven_arc(caller, call);
  if (arc == nullptr || !may_be_open(*below, *arc, place, function != 0))
    return enter_slowly(place, return_address, hook, function);
  own_shadow_stack->recent->place_of(caller, call) = arc;
  take_arc(*own_shadow_stack, below, *arc, place, function != 0);
}

[[gnu::always_inline]] inline void enter(std::uint64_t place, const HookCall& call, bool has_exit) {
  ShadowStack* frames = ready_shadow_stack();
  if (frames == nullptr) [[unlikely]]
    return enter_slowly(place, call.return_address, call.hook, call.function);
  Frame* below = frames->top;
  compiler_barrier();
  Handle caller = frames->owner->current;
  for (; !has_exit && cpu::top_of_frame(place) - below->place < kNearOnStack; --below) {
    if (caller == below->callee) caller = below->caller;
  }
  CachedArc* arc = read_once(frames->recent->place_of(caller, call));
  if (arc == nullptr || !arc->proves(caller, call) || !may_be_open(*below, *arc, place, has_exit))
      [[unlikely]]
    return enter_by_table(place, call.return_address, call.hook, call.function, below, caller);
  take_arc(*frames, below, *arc, place, has_exit);
}

}  // namespace

// `place` is that of the return address, and `hook` is where mcount returns to.
extern "C" void arcprof_mcount(std::uint64_t place, std::uint64_t return_address,
                               std::uint64_t hook) {
  enter(place, {return_address, hook, 0}, /*has_exit=*/false);
}

// `place` is the stack pointer of the code that calls the hook.
extern "C" void arcprof_function_enter(std::uint64_t function, std::uint64_t return_address,
                                       std::uint64_t hook, std::uint64_t place) {
  enter(place, {return_address, hook, function}, /*has_exit=*/true);
}

extern "C" void arcprof_function_exit(std::uint64_t function, std::uint64_t return_address) {
  ShadowStack* frames = ready_shadow_stack();
  if (frames != nullptr && is_frame_of(*frames->top, function, return_address) &&
      frames->top->callee == frames->owner->current) [[likely]] {
    return leave_top(*frames);
  }
  exit_slowly(function, return_address);
}

}  // namespace arcprof::runtime
