// What the runtime keeps for each thread. Nearly all of it is in a Thread record in the profile,
// which the hooks reach through one pointer in thread-local storage:
//
//   tls.thread --> | format::Thread, which readers see | the runtime's own fields |
//
// Until its first call a thread points to `unattached`, a dummy that makes every inline hook take
// its slow path.
#pragma once

#include <cstdint>

#include "arcprof/internal/arc_format.h"
#include "arcprof/internal/latency_format.h"
#include "arcprof/internal/timeline.h"
#include "arcprof/internal/work_format.h"
#include "runtime/base/clock.h"
#include "runtime/base/global_lock.h"

namespace arcprof::runtime {

// Readers of the profile see only the format::Thread.
struct Thread : format::Thread {
  format::Ref self;
  format::Ref root;
  struct EdgeCache* edge_cache;  // may be null
  abi::CellTable light_cells;    // a work build reads this
  std::uint64_t journal_due;  // the tick from which an interval makes an entry: see tree/journal.h
  format::DurationTable* durations;  // its newest; may be null
  Thread* next;                      // among the threads that may be alive, or among the free ones

  std::uint64_t thread_pointer;
  std::uint64_t outermost_call;  // where on the stack the last timed call from the root began
  format::Slot* free_slots;      // where new rows may start
  format::Slot* slots_end;
  std::uint64_t contexts;  // in its tree

  // For finding waits.

  std::uint64_t unchecked_site_ticks;  // spent in system sites since then
  std::uint64_t compared_at;
  long times_yielded;
  long times_preempted;
  std::uint64_t usual_preemption_ns;
  std::int64_t clock_lead_ns;  // when last compared
  format::Ref unchecked_site;
  std::uint32_t switches_seen;
  const std::uint32_t* switches;  // the kernel changes it at each context switch; may be null

  format::Edge* site_edge;  // of the system site that is open
  std::uint64_t site_entered_at;
  std::uint64_t site_wait_before_ns;
  std::uint64_t site_preempted_ns;  // since then; its edge leaves that out

  // For timing untimed calls again: see tree/retiming.h.
  struct Watch {
    std::uint64_t calls_left;
    std::uint64_t calls_granted;  // to the latest watch
    std::uint64_t credit;         // calls that later ones may time
    std::uint64_t waits_ns;       // that have earned credit
    format::Ref span;             // the top of that in which waits were last left unplaced
    std::uint64_t unplaced_waits;
    std::uint64_t unplaced_ns;
  };
  static constexpr std::uint32_t kProbes = 16;
  Watch watch;
  format::Ref probes[kProbes];
  std::uint64_t cpu_at_probe_ns;
  std::uint8_t wakes[32];  // by their place between two ticks
  std::uint32_t wakes_counted;

  // For timing a sample of untimed calls: see tree/call_sampling.h.
  struct Run {
    format::Ref edge;
    std::uint32_t calls_left;
    std::uint32_t draws_left;
    format::Ref open_from;  // these two are the ends of the call that was drawn last
    format::Ref open_callee;
    std::uint64_t open_weight;
    std::uint64_t weight;  // the calls that each drawn one stands for
    std::uint64_t started_at;
    std::uint64_t count;  // of the thread's runs so far
    std::uint64_t random;
    struct SampledEdge* state;
    bool is_warm;
  };
  Run run;
  struct Journal* journal;  // may be null
  bool lacks_durations;     // there was no room for a larger table
  bool lacks_slow_calls;    // or for a further slow call

  format::Timeline* timeline;   // may be null
  struct OpenRegions* regions;  // null until it begins one
  std::uint64_t* adopted;       // a cache of its nodes for other threads'; may be null
  format::Ref borrowed;         // the node that it last swapped to: see hooks/borrowed_context.h
  std::uint64_t launcher;       // the code that swapped to it
  bool has_outer_callers;       // uninstrumented code above its root matters: see tree/callbacks.h
  bool tracks_fibers;           // see hooks/fibers.h

  struct LockShortcut* lock_shortcuts;  // a cache for `record --locks`; may be null

  // For the arc hook.
  format::ArcTable* arcs;       // its newest; may be null
  std::uint64_t lent_function;  // that a library is to call back; or 0
  std::uint64_t lender;         // the code that has handed it over

  // For the sampler.
  enum class Source : std::uint8_t { kNone, kTimer, kPerf };
  Source source;
  bool may_sample;  // it has a timer, or a perf event instead
  bool perf_refused;
  bool first_sample;
  bool stack_fits;
  bool left_to_hook;  // the last sample ended no interval
  bool was_blocked;   // at some time since the last sample
  bool blocks_often;  // too often for a perf event
  long switches_counted;
  std::uint64_t switches_counted_at_ns;
  std::uint64_t times_blocked;
  int timer;  // -1 for none
  void* perf_page;
  void* signal_stack;
  const void* program_stack;  // its own alternate stack, when last seen
  std::uint64_t perf_period_ns;
  std::uint64_t period_asked_ns;  // which that lies near
  std::uint64_t perf_samples;     // of the present event
  std::int64_t kernel_debt_ns;    // CPU time up to the last timer signal that no sample stands for
  TickTimes tick_times;           // at that signal
  std::uint64_t cpu_at_timer_ns;
  std::uint64_t cpu_at_sample_ns;
  std::uint64_t cpu_at_review_ns;
};

struct ThreadLocal {
  Thread* thread;               // the hooks read this; `unattached` until the thread's first call
  std::uint64_t tail_base = 0;  // the hooks keep this: see abi.h
  format::ArcTable* arcs;       // the arc hook reads this; `no_arcs` until the thread's first arc
  std::uint64_t arc_mask = 0;   // a copy of that table's
  // The place and value of the return address of its latest light call from the root.
  std::uint64_t root_call = 0;
  std::uint64_t root_return_address = 0;
  // The originals are in the shared file, where the parent changes them before a child can look.
  std::uint64_t current_at_fork = 0;
  bool paused_at_fork = false;
  bool in_fork = false;
  bool in_exec = false;
  bool in_libc =
      false;  // on the runtime's behalf: calls back into the program are not the program's
};

static_assert(offsetof(ThreadLocal, tail_base) == abi::kTailBase);
static_assert(offsetof(ThreadLocal, arcs) == abi::kArcTable &&
              offsetof(ThreadLocal, arc_mask) == abi::kArcMask);

// It makes every arc hook take its slow path.
struct EmptyArcTable {
  format::ArcTable table;
  format::ArcCounter counter;
};
extern EmptyArcTable no_arcs;

extern Thread unattached;
extern constinit thread_local ThreadLocal tls asm("arcprof_tls");

// The mask must never be too large for the table, since a signal handler may have a hook.
inline void use_arc_table(format::ArcTable& table) {
  tls.arc_mask = 0;
  compiler_barrier();
  tls.arcs = &table;
  compiler_barrier();
  tls.arc_mask = table.mask;
}

// Calls into libc from a hook. The program may have replaced the function with an instrumented one.
template <typename Function>
void call_libc(const GlobalLock& /*guard*/, Function function) {
  Thread* thread = tls.thread;
  format::ArcTable* arcs = tls.arcs;
  tls.thread = &unattached;
  use_arc_table(no_arcs.table);
  tls.in_libc = true;
  cpu::keeping_vector_state([](void* call) { (*static_cast<Function*>(call))(); }, &function);
  tls.in_libc = false;
  tls.thread = thread;
  use_arc_table(*arcs);
}

}  // namespace arcprof::runtime
