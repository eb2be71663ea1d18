// What mcount and the hooks of -finstrument-functions call, through hooked_entry_points.S.
#include <algorithm>
#include <bit>

#include "runtime/dead_frames.h"
#include "runtime/frame_stack.h"
#include "runtime/hooked_start.h"
#include "runtime/hooks.h"
#include "runtime/position.h"
#include "runtime/settings.h"

namespace arcprof::runtime {
namespace {

// A call that has been made before, from one context and through one site. Its thread alone uses
// it.
struct Step {
  // Added to `caller` if the site does not prove it, so that the fast paths miss.
  static constexpr Handle kUnproven = 1;

  Handle caller;
  HookCall call;
  const Site* site;
  Handle callee;
  std::uint64_t* calls;  // null while they are timed
  Edge* edge;

  [[nodiscard]] std::uint64_t hash() const {
    return hash_of(caller, call.return_address, call.hook);
  }
};

LastingTable<Step> steps;

[[gnu::always_inline]] inline Step* find_proven_step(Handle caller, const HookCall& call) {
  return steps.find(hash_of(caller, call.return_address, call.hook), [&](const Step& step) {
    return step.caller == caller && step.call.return_address == call.return_address &&
           step.call.hook == call.hook &&
           (call.function == 0 || step.call.function == call.function);
  });
}

// Null if the thread or the process is new, or if the runtime itself has called the program.
[[gnu::always_inline]] inline FrameStack* ready_frames() {
  if (!are_hooks_on()) return nullptr;
  FrameStack* frames = own_frames;
  return frames != nullptr && frames->owner == tls.thread && fork_wiped->same_process ? frames
                                                                                      : nullptr;
}

// Null if nothing can be recorded.
FrameStack* find_frames() {
  // _Fork runs no handler, and Thread::current is in the file, where the parent has moved on.
  if (!fork_wiped->same_process && tls.current_at_fork == 0 && own_frames != nullptr)
    tls.current_at_fork = own_frames->top->callee;
  Thread* thread = find_thread();
  return thread != nullptr ? frames_of(*thread) : nullptr;
}

void stop_timing(const Exclusive& guard, Step& step) {
  if (Slot* slot = make_lone_slot(guard, *step.edge)) step.calls = &slot->calls;
}

Step* make_step(const Exclusive& guard, Thread& thread, Node& caller, Handle key,
                const Site& site) {
  const Ref function = import_function(guard, site.callee->record);
  // The return address says nothing of where an inlined copy lies.
  const bool inlined = site.may_be_inlined && code_of(caller.function).holds(site.call.hook);
  const std::uint64_t address = inlined ? site.call.hook : site.call.return_address;
  const Ref first = function != 0 ? connect(guard, thread, caller, function, address) : 0;
  if (first == 0) return nullptr;
  Edge* edge = edge_for_site(first, address);
  if (edge == nullptr) edge = &at<Edge>(first);
  Step step{key, site.call, &site, handle_of(at<Node>(edge->callee)), nullptr, edge};
  if (site.call.function == 0) {
    stop_timing(guard, step);
    if (step.calls == nullptr) return nullptr;
  }
  if (!site.may_be_inlined) site.callee->latest = step.callee;
  return steps.add(guard, step);
}

// Null below a lost call, and if room has run out.
Step* step_from_current(Thread& thread, const Site& site, std::uint64_t place, bool proven) {
  for (bool searched = false;; searched = true) {
    Node* caller = find_node(thread, thread.current);
    if (caller == nullptr) return nullptr;
    if (node_at(thread.current) != caller) thread.current = handle_of(*caller);
    const Handle key = thread.current + (proven ? 0 : Step::kUnproven);
    Step* step =
        steps.find(hash_of(key, site.call.return_address, site.call.hook),
                   [&](const Step& known) { return known.caller == key && known.site == &site; });
    if (step != nullptr || is_out_of_space()) return step;
    const Node* survivor = searched || proven
                               ? nullptr
                               : find_survivor(thread, *caller, place, site.call.return_address);
    if (survivor == nullptr) {
      aside(thread, *caller,
            [&](const Exclusive& guard) { step = make_step(guard, thread, *caller, key, site); });
      return step;
    }
    arcprof_leave(0, handle_of(*survivor));
  }
}

// As for plugin-built functions: often at first, then ever more seldom.
void consider_untiming(Thread& thread, Step& step) {
  const std::uint64_t calls = step.edge->calls;
  if (settings.mode == format::Mode::kExact || calls == 0 ||
      (calls & (std::max<std::uint64_t>(std::bit_floor(calls) / 4, 8) - 1)) != 0) {
    return;
  }
  auto& caller = at<Node>(step.edge->caller);
  const std::uint32_t number = at<format::Function>(at<Node>(step.edge->callee).function).number;
  if (calls_if_hot_and_short(at<Edge>(find_edge(caller, number))) != 0)
    aside(thread, caller, [&](const Exclusive& guard) { stop_timing(guard, step); });
}

[[gnu::noinline]] void enter_timed(FrameStack& frames, Step& step, std::uint64_t place) {
  Thread& thread = *frames.owner;
  Frame* below = frames.top;
  consider_untiming(thread, step);
  const std::uint64_t token = enter_timed(thread, *step.edge);
  frames.push(below, {place, step.site, step.caller & ~Step::kUnproven, step.callee, token});
}

void lose_call() {
  if (header != nullptr && !tls.in_libc)
    __atomic_fetch_add(&header->lost_calls, 1, __ATOMIC_RELAXED);
}

[[gnu::noinline]] void enter_slowly(std::uint64_t place, std::uint64_t return_address,
                                    std::uint64_t hook, std::uint64_t function) {
  if (!are_hooks_on() && !start_from_hook(hook)) return;
  FrameStack* frames = find_frames();
  if (frames == nullptr) return lose_call();
  Thread* thread = frames->owner;
  const Site* site = site_of(*thread, {return_address, hook, function});
  if (site == nullptr) return lose_call();
  if (site->callee == nullptr) return;

  // A caller in the same module keeps it loaded, and a context names the module's file.
  const bool proven = return_to_caller(*frames, *site, place) &&
                      (site->load->lasts || (site->load == frames->top->site->load &&
                                             site->origin != Site::Origin::kPlugin));
  Frame* below = frames->top;
  const std::uint64_t token = function == 0 ? Frame::kNoExit : Frame::kUntimed;
  Step* step = step_from_current(*thread, *site, place, proven);
  if (step == nullptr) {
    lose_call();
    frames->push(below, {place, site, thread->current, nowhere(), token});
  } else if (step->calls == nullptr) {
    enter_timed(*frames, *step, place);
  } else {
    cpu::add(*step->calls, 1);
    frames->push(below, {place, site, step->caller & ~Step::kUnproven, step->callee, token});
  }
}

[[gnu::always_inline]] inline void leave_top(FrameStack& frames) {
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
  if (!are_hooks_on() || own_frames == nullptr) return;
  FrameStack* frames = find_frames();
  if (frames == nullptr) return;
  for (const Frame* frame = frames->top; frame != frames->bottom; --frame) {
    if (is_frame_of(*frame, function, return_address) ||
        (frame->token == Frame::kResumed && frame->site->call.function == function)) {
      return_to(*frames, frame);
      return leave_top(*frames);
    }
  }
}

}  // namespace

// `place` is that of the return address, and `hook` is where mcount returns to.
extern "C" void arcprof_mcount(std::uint64_t place, std::uint64_t return_address,
                               std::uint64_t hook) {
  if (FrameStack* frames = ready_frames()) [[likely]] {
    Frame* below = frames->top;
    compiler_barrier();
    Handle caller = frames->owner->current;
    for (const std::uint64_t top = cpu::top_of_frame(place); top - below->place < kNearOnStack;
         --below) {
      if (caller == below->callee) caller = below->caller;
    }
    const Step* step = find_proven_step(caller, {return_address, hook, 0});
    if (step != nullptr && below->place > place) [[likely]] {
      cpu::add(*step->calls, 1);
      return frames->push(below, {place, step->site, caller, step->callee, Frame::kNoExit});
    }
  }
  enter_slowly(place, return_address, hook, 0);
}

// `place` is the stack pointer of the code that calls the hook.
extern "C" void arcprof_function_enter(std::uint64_t function, std::uint64_t return_address,
                                       std::uint64_t hook, std::uint64_t place) {
  if (FrameStack* frames = ready_frames()) [[likely]] {
    Frame* below = frames->top;
    compiler_barrier();
    const Handle caller = frames->owner->current;
    Step* step = find_proven_step(caller, {return_address, hook, function});
    if (step != nullptr && below->place >= place + (below->site == step->site ? 1 : 0)) [[likely]] {
      if (step->calls == nullptr) return enter_timed(*frames, *step, place);
      cpu::add(*step->calls, 1);
      return frames->push(below, {place, step->site, caller, step->callee, Frame::kUntimed});
    }
  }
  enter_slowly(place, return_address, hook, function);
}

extern "C" void arcprof_function_exit(std::uint64_t function, std::uint64_t return_address) {
  FrameStack* frames = ready_frames();
  if (frames != nullptr && is_frame_of(*frames->top, function, return_address) &&
      frames->top->callee == frames->owner->current) [[likely]] {
    return leave_top(*frames);
  }
  exit_slowly(function, return_address);
}

}  // namespace arcprof::runtime
