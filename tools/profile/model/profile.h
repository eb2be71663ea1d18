// The one in-memory model: what was measured, in any number of processes. Ids index the lists of
// Profile. Every string comes from the user's program, and may hold any bytes.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "tools/profile/model/ids.h"
#include "tools/profile/model/latency.h"
#include "tools/profile/model/locks.h"
#include "tools/profile/model/metrics.h"
#include "tools/profile/model/warnings.h"

namespace arcprof::profile {

// An executable or a shared library.
struct Object {
  std::string path;
  bool instrumented = false;  // some function of it was counted
  bool has_mcount = false;    // some by the hooks of -pg or -finstrument-functions
  // Where the very file that ran is today; empty if nowhere. None if only a merged file names it.
  std::optional<std::string> found_at{};
};

struct Function {
  std::string symbol;
  std::string name;  // demangled, in full
  ObjectId object = kNone;
  std::string file;  // empty if unknown
  std::uint32_t line = 0;
  bool instrumented = false;
  // Stands for time that belongs to no known function, under a name in square brackets.
  bool placeholder = false;
  bool region = false;   // a part of the run that the program named; counted like a function
  bool inlined = false;  // it stands for the copies of a function inside others
  // It has ended in a tail call whose callee is not shown under it, so its total may be too low.
  bool hides_tail_call = false;
  bool light = false;  // its calls are counted by arc. Known only until the tree is built

  [[nodiscard]] bool has_contexts() const { return instrumented && !light; }
};

// The placeholder that stands above a light build's calls, whose paths are unknown.
inline constexpr char kUnknownCaller[] = "[unknown caller]";
inline bool is_unknown_caller(const Function& function) {
  return function.placeholder && function.symbol == kUnknownCaller;
}

struct SourceFrame {
  std::string function;  // its symbol, or else its plain name; may be empty
  std::string file;
  std::uint32_t line = 0;
};

// A place in the source: the innermost inlined frame first, the real function last. Never empty.
using Location = std::vector<SourceFrame>;

enum class Mode : std::uint8_t { kAuto, kExact };
enum class Clock : std::uint8_t { kTsc, kMonotonic };
enum class Ending : std::uint8_t { kNormal, kExec, kAbnormal, kStillRunning, kSnapshot };

// One process image, which is one file.
struct Process {
  std::uint32_t pid = 0;
  std::uint32_t kernel_start_time = 0;  // with the pid, tells a process from any other on its host
  std::string program;
  std::vector<std::string> arguments;  // argv[0] included
  std::string host;
  std::optional<std::uint32_t> rank;  // in a cluster's job
  std::uint32_t ranks = 0;            // in that job; 0 if unknown
  std::uint64_t run = 0;       // the same in all processes under one `arcprof record`; else 0
  double children_cpu_ns = 0;  // used by the children that it waited for; known only in such a run
  std::int64_t start_unix_ns = 0;
  std::uint64_t start_monotonic_ns = 0;  // on its host's clock, which never steps
  double elapsed_ns = 0;                 // while it was recording
  bool windowed = false;  // it was stopped or reset, so the figures cover only part of its run
  bool paused = false;
  Mode mode = Mode::kAuto;
  Clock clock = Clock::kTsc;
  Ending ending = Ending::kNormal;
  double interval_cost_ns = 0;  // what the hooks add to each interval between two clock readings
  // Its file has preemptions, placed waits, probes and the next figure, which earlier ones lack.
  bool refined_times = false;
  double call_cost_ns = 0;  // of a call and return without hooks
  double suspended_ns = 0;  // that the clock has counted while the machine slept
  bool forked = false;      // it is a copy of its parent, and has not called exec
  std::uint64_t perf_samples = 0;
  std::uint64_t timer_samples = 0;
  std::uint32_t sample_hz = 0;
  std::uint64_t lost_calls = 0;
  bool out_of_space = false;
  bool lost_children = false;  // it forked some that could not be recorded
  bool signal_taken = false;   // the program has its own handler for the sampler's signal
  bool samples_cut = false;
  bool no_sample_source = false;  // a thread was refused both a timer and a perf event
  bool has_contexts = false;      // of some function, even if only outside its window
  bool has_light_code = false;
  bool lacks_library_calls = false;  // some of its instrumented functions count none
  // The names of those that it has besides running, waiting and calls.
  std::set<std::string> metrics;
  std::set<std::string> compilers;  // of its counted code, as far as they are known
  Locks locks;
};

struct Thread {
  ProcessId process = kNone;
  std::uint32_t tid = 0;
  std::string name;
  std::uint64_t pooled = 1;  // how many threads used this tree, one after another
  bool merged = false;       // it sums the namesakes of a merged file's processes, and has no tid
  bool unsampled = false;    // its signal settings kept the sampler out for a time
  bool paced = false;        // it woke in step with the kernel's tick, while only that sampled it
  bool has_timeline = false;
  std::uint64_t dropped_calls = 0;  // that later ones have pushed off its timeline
  ContextId root = kNone;
  ContextId open = kNone;  // the innermost context at the end of the recording, if the thread lived
  double overhead_ns = 0;  // the runtime's own work, measured and kept out of every context
};

// A calling context. A parent comes before its children.
struct Context {
  ThreadId thread = kNone;
  ContextId parent = kNone;
  FunctionId function = kNone;  // kNone for a thread's root and for a system call site
  bool system_site = false;     // the time that the parent spent in calls that may block
  bool overflow = false;        // past the memory budget: it serves many callers, not just `parent`
  bool called_back = false;     // by uninstrumented code of the program
  bool switched = false;  // on a fiber that was switched unseen: its time may be another such one's
  bool merged = false;    // an overflow for having too many paths, within one recursion
  MetricId wait_kind = kNone;  // for a system site's blocked time, if its calls tell
  // The intervals between clock readings that ended here. They include the time of any context
  // that is joined to this one by untimed calls.
  std::uint64_t intervals = 0;
  double measured_ns = 0;
  double wait_ns = 0;  // the part of measured_ns spent off the CPU
  // Two parts of wait_ns. The rest was spent blocked, somewhere among the joined contexts.
  float preempted_ns = 0;
  float placed_wait_ns = 0;  // blocked in this very context
};

// The calls from one context to another. Under recursion `callee` need not be a child of `caller`.
// Timed calls have one Edge for each call site. Untimed calls have their own, and know their site
// only in a work build.
struct Edge {
  ContextId caller = kNone;
  ContextId callee = kNone;
  bool timed = true;
  LocationId site = kNone;
  std::uint64_t calls = 0;
  double duration_ns = 0;  // of the timed calls that returned, the hooks below them included
  double slowest_ns = 0;
  double slowest_at_ns = 0;  // when that call began, from the start of the process
  double wait_ns = 0;  // the part of duration_ns spent off the CPU; only known for a system site
};

// Calls that the arc hook has counted.
struct CountedArc {
  enum class Kind : std::uint8_t {
    kLight,             // of a light function
    kFromLight,         // among the context's edges to the callee, but made by light code below it
    kLibraryByCaller,   // of a library's function, by a light one
    kLibraryByContext,  // the same by the context's own function
  };

  ContextId context = kNone;  // for light code, its thread's root
  FunctionId caller = kNone;  // kNone at a thread's root, and for the context itself
  FunctionId callee = kNone;
  LocationId site = kNone;
  std::uint64_t calls = 0;
  Kind kind = Kind::kLight;
};

struct SampledFrame {
  FunctionId function = kNone;
  LocationId location = kNone;  // where it was: the sampled line, or its call of the next frame
};

struct PathFrame : SampledFrame {
  bool is_context = false;  // and not only seen in the sample
};

// Samples that had the same context and stack.
struct Sample {
  ContextId context = kNone;
  LocationId location = kNone;      // in the context's own function
  std::vector<SampledFrame> below;  // uninstrumented frames under the context, outermost first
  // The context and its ancestors, with the uninstrumented frames between and above them, outermost
  // first. Empty if those are unknown.
  std::vector<PathFrame> path;
  ContextId callee = kNone;  // an untimed callee's context, if the sample fell outside its hooks
  bool in_kernel = false;
  // The profiler's own time.
  bool in_hook = false;
  bool in_runtime = false;
  std::uint64_t count = 0;
  double weight_ns = 0;   // the CPU time that they stand for
  double blocked_ns = 0;  // instead of those two: a system site's waiting with this stack
};

// Short calls of an untimed context from its parent, which were timed at random after all.
struct Probe {
  ContextId callee = kNone;
  double calls = 0;
  double mean_ns = 0;
  double deviation_ns = 0;
  double short_share = 0;  // of the samples in all its calls: those that fell in such short ones
};

// What one context counted of a metric. Times are not counters, since they must be shared out
// first.
struct Counter {
  ContextId context = kNone;
  LocationId location = kNone;  // in the context's own function
  MetricId metric = kNone;
  double value = 0;
  // Frames under the context that only a stack has shown, outermost first. The last has the value.
  std::shared_ptr<const std::vector<SampledFrame>> below{};
};

// One call on the timeline. A thread's calls nest exactly, and are in the order of their starts.
struct TimedCall {
  ContextId caller = kNone;
  ContextId callee = kNone;
  std::uint32_t tid = 0;       // Thread::tid is only the last of those that used a tree
  std::uint64_t start_ns = 0;  // from the start of the process
  std::uint64_t end_ns = 0;
  bool began_earlier = false;  // its start is not on the timeline
  bool unfinished = false;     // its return is not
  bool kept = false;           // it is not from the ring, but one of its function's slowest calls
  bool lower_bound = false;    // it was not timed, and this is the part of it that is known
};

struct Profile {
  Metrics metrics;
  List<ObjectId, Object> objects;
  List<FunctionId, Function> functions;
  List<LocationId, Location> locations;  // empty unless loaded with lines
  List<ProcessId, Process> processes;
  List<ThreadId, Thread> threads;
  List<ContextId, Context> contexts;
  std::vector<Edge> edges;
  std::vector<CountedArc> arcs;
  std::vector<Sample> samples;
  std::vector<Probe> probes;  // none of a windowed process
  std::vector<Counter> counters;
  std::vector<TimedCall> timeline;    // empty unless loaded with it
  std::vector<Latency> latencies;     // until the call tree takes them over
  std::set<std::string> timed_names;  // that ARCPROF_TIME or `control time` gave any process
  std::vector<Warning> warnings;
  FunctionId outside =
      kNone;  // the placeholder function for time outside instrumented code, unsampled
  FunctionId unknown_caller = kNone;  // if a process has light code
};

// False for the calls and the work of a light build, which have no totals and belong to no path.
bool has_paths(const Profile& profile, MetricId metric);

// Those of all its processes.
std::set<std::string> compilers_of(const Profile& profile);

// How many of the profile's processes have recorded the metric.
std::size_t processes_with(const Profile& profile, MetricId metric);

// Whether some process has not recorded the metric, though it must have had some of it.
bool is_incomplete(const Profile& profile, MetricId metric);

// The metrics that a user can see. Elapsed time is left out, since it only adds up two others.
std::vector<MetricId> shown_metrics(const Profile& profile);

// A sentence with a blank in front, or nothing for a name that arcprof does not know.
const char* how_to_record(std::string_view metric);

// One of those, or elapsed time. Throws Error, which says how to record it, if there is none.
MetricId require_metric(const Profile& profile, const std::string& name);

// The context of the function whose code runs in this one, which may be a system site or a region.
inline ContextId frame_of(const Profile& profile, ContextId context) {
  for (;; context = profile.contexts[context].parent) {
    const Context& next = profile.contexts[context];
    if (!next.system_site && (next.function == kNone || !profile.functions[next.function].region))
      return context;
  }
}

}  // namespace arcprof::profile
