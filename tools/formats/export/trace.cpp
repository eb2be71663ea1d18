#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "names/names.h"
#include "tools/analysis/filter/timeline_edits.h"
#include "tools/analysis/views/common_clock.h"
#include "tools/formats/common/text.h"
#include "tools/formats/export/writers.h"
#include "tools/support/error.h"
#include "tools/support/json.h"

namespace arcprof::formats {
namespace {

using profile::Process;
using profile::Thread;
using profile::TimedCall;

constexpr std::uint32_t kFirstInventedId = 10'000'000;  // above any that Linux gives

double microseconds(std::uint64_t ns) { return static_cast<double>(ns) / 1000; }

// With three decimals, exactly.
void put_microseconds(Json& json, const char* key, std::uint64_t ns) {
  json.field(key, [&] { json.rawValue(fmt::format("{}.{:03}", ns / 1000, ns % 1000)); });
}

// Viewers join processes of one pid, which an exec, another host or another run may share.
std::vector<std::uint32_t> distinct_pids(const std::vector<Process>& processes) {
  std::vector<std::uint32_t> pids;
  std::set<std::uint32_t> taken;
  std::uint32_t invented = kFirstInventedId;
  for (const Process& process : processes) {
    std::uint32_t pid = process.pid;
    while (!taken.insert(pid).second) pid = invented++;
    pids.push_back(pid);
  }
  return pids;
}

struct Span {
  std::uint64_t start_ns = 0;
  std::uint64_t end_ns = 0;

  // As a reader will compute it from "ts" and "dur".
  [[nodiscard]] double rounded_end() const {
    return microseconds(start_ns) + microseconds(end_ns - start_ns);
  }

  void end_by(std::uint64_t limit_ns, double rounded_limit) {
    end_ns = std::clamp(limit_ns, start_ns, end_ns);
    if (end_ns > start_ns && rounded_end() > rounded_limit) --end_ns;
  }
};

// A function whose calls were counted, but not all timed.
struct Untimed {
  FunctionId function = kNone;
  std::uint64_t calls = 0;
  std::uint64_t untimed_calls = 0;
};

// The longest total first.
std::vector<Untimed> untimed_functions(const Results& results) {
  const profile::Profile& profile = results.profile;
  List<VertexId, Untimed> all(results.graph.vertices.size());
  for (const profile::Edge& edge : profile.edges) {
    const profile::Context& callee = profile.contexts[edge.callee];
    const VertexId vertex = results.graph.vertex_of.translate(callee.function);
    if (vertex == kNone || !profile.threads[callee.thread].has_timeline ||
        !results.filtered.has_thread(callee.thread)) {
      continue;
    }
    all[vertex].function = callee.function;
    all[vertex].calls += edge.calls;
    if (!edge.timed) all[vertex].untimed_calls += edge.calls;
  }
  std::vector<Untimed> found;
  std::ranges::copy_if(all, std::back_inserter(found), &Untimed::untimed_calls);
  std::ranges::sort(found, {}, [&](const Untimed& each) {
    const VertexId vertex = results.graph.vertex_of[each.function];
    return std::pair(-results.graph.vertices[vertex].total[kElapsed], vertex);
  });
  return found;
}

std::uint64_t untimed_calls_in(const std::vector<Untimed>& functions) {
  std::uint64_t sum = 0;
  for (const Untimed& each : functions) sum += each.untimed_calls;
  return sum;
}

class TraceWriter {
 public:
  TraceWriter(const Results& results, analysis::NameLength length)
      : results_(results),
        profile_(results.profile),
        pids_(distinct_pids(profile_.processes)),
        starts_(analysis::process_starts(profile_.processes)),
        names_(profile_.functions.size()),
        objects_(profile_.functions.size()) {
    const auto names = distinct_names(results, length);
    const auto objects = analysis::name_objects(profile_);
    for (const FunctionId id : profile_.functions.ids()) {
      const profile::Function& function = profile_.functions[id];
      const VertexId vertex = results.graph.vertex_of[id];
      names_[id] = vertex != kNone ? names[vertex] : printable(function.name);
      objects_[id] = function.region            ? "region"
                     : function.object == kNone ? "unknown"
                                                : printable(objects[function.object]);
    }
  }

  void write(Json& json, std::uint64_t dropped, const std::vector<Untimed>& untimed,
             const std::vector<std::string>& notes) const {
    json.attributeArray("traceEvents", [&] {
      add_threads(json);
      const std::vector<Span> spans = nested_spans();
      for (Id id = 0; id < spans.size(); ++id)
        json.line([&](Json& event) { put_call(event, profile_.timeline[id], spans[id]); });
    });
    json.field("displayTimeUnit", "ns");
    json.attributeObject("otherData", [&] {
      json.field("version", "arcprof " ARCPROF_VERSION);
      json.field("dropped_calls", dropped);
      json.field("untimed_calls", untimed_calls_in(untimed));
      json.lines("untimed_functions", untimed, [&](Json& line, const Untimed& each) {
        line.field("name", names_[each.function]);
        line.field("calls", each.calls);
        line.field("untimed_calls", each.untimed_calls);
      });
      json.field("notes", notes | std::views::transform(printable));
    });
  }

 private:
  [[nodiscard]] ThreadId thread_of(const TimedCall& call) const {
    return profile_.contexts[call.callee].thread;
  }

  // Viewers take 0, which stands for an unknown thread, for the kernel's idle task.
  [[nodiscard]] std::uint32_t tid_of(const TimedCall& call) const {
    return call.tid != 0 ? call.tid : 2 * kFirstInventedId + thread_of(call);
  }

  [[nodiscard]] ProcessId process_of(const TimedCall& call) const {
    return profile_.threads[thread_of(call)].process;
  }

  // Readers add "ts" and "dur" in floating point. Where that would carry a call past the end of its
  // caller or the start of the next, it gives up a nanosecond.
  [[nodiscard]] std::vector<Span> nested_spans() const {
    const std::vector<Id> enclosing = analysis::enclosing_calls(profile_);
    std::vector<Span> spans;
    spans.reserve(enclosing.size());
    std::vector<Id> latest(profile_.threads.size(), kNone);
    for (Id id = 0; id < enclosing.size(); ++id) {
      const TimedCall& call = profile_.timeline[id];
      const std::uint64_t origin = starts_[process_of(call)];
      const std::uint64_t start = origin + call.start_ns;
      spans.push_back({start, std::max(start, origin + call.end_ns)});
      for (Id ended = std::exchange(latest[thread_of(call)], id); ended != enclosing[id];
           ended = enclosing[ended]) {
        spans[ended].end_by(start, microseconds(start));
      }
    }
    for (Id id = 0; id < enclosing.size(); ++id) {
      if (enclosing[id] == kNone) continue;
      const Span& outer = spans[enclosing[id]];
      spans[id].end_by(outer.end_ns, outer.rounded_end());
    }
    return spans;
  }

  void put_event(Json& event, std::string_view name, std::string_view category, const char* phase,
                 ProcessId process, std::uint32_t tid, std::uint64_t ns) const {
    event.field("name", name);
    event.field("cat", category);
    event.field("ph", phase);
    event.field("pid", pids_[process]);
    event.field("tid", tid);
    put_microseconds(event, "ts", ns);
  }

  void add_name(Json& json, const char* kind, ProcessId process, std::uint32_t tid,
                const std::string& name) const {
    json.line([&](Json& event) {
      put_event(event, kind, "__metadata", "M", process, tid, 0);
      event.attributeObject("args", [&] { event.field("name", printable(name)); });
    });
  }

  [[nodiscard]] std::string process_name(ProcessId id) const {
    const Process& process = profile_.processes[id];
    std::string name = analysis::base_name(process.program);
    if (process.rank) name += fmt::format(" rank {}", *process.rank);
    if (process.rank || process.host != profile_.processes[0].host) name += " on " + process.host;
    if (pids_[id] != process.pid) name += fmt::format(" (pid {})", process.pid);
    return name;
  }

  void add_threads(Json& json) const {
    std::set<std::pair<ThreadId, std::uint32_t>> tracks;           // thread and tid
    std::vector<const TimedCall*> first(profile_.threads.size());  // whose start is on the ring
    for (const TimedCall& call : profile_.timeline) {
      tracks.emplace(thread_of(call), tid_of(call));
      const TimedCall*& known = first[thread_of(call)];
      if (known == nullptr || known->began_earlier || known->kept) known = &call;
    }
    std::vector<bool> named(profile_.processes.size());
    for (const ThreadId id : profile_.threads.ids()) {
      const Thread& thread = profile_.threads[id];
      if (!thread.has_timeline || !results_.filtered.has_thread(id)) continue;
      if (!named[thread.process]) {
        add_name(json, "process_name", thread.process, 0, process_name(thread.process));
      }
      named[thread.process] = true;
      tracks.emplace(id, thread.tid);
      if (thread.dropped_calls > 0) add_dropped(json, thread, first[id]);
    }
    for (const auto& [id, tid] : tracks) {
      const Thread& thread = profile_.threads[id];
      // Of threads that were recorded together, only the last one's name is known.
      add_name(json, "thread_name", thread.process, tid,
               tid == thread.tid ? thread.name : "short-lived");
    }
  }

  void add_dropped(Json& json, const Thread& thread, const TimedCall* first) const {
    json.line([&](Json& event) {
      put_event(event, count_of(thread.dropped_calls, "earlier call", "earlier calls") + " dropped",
                "arcprof", "i", thread.process, first != nullptr ? tid_of(*first) : thread.tid,
                starts_[thread.process] + (first != nullptr ? first->start_ns : 0));
      event.attributeObject("args", [&] { event.field("dropped_calls", thread.dropped_calls); });
      event.field("s", "t");
    });
  }

  // None for a thread's root.
  [[nodiscard]] std::optional<std::string_view> caller_name(profile::ContextId context) const {
    while (context != kNone && profile_.contexts[context].function == kNone) {
      context = profile_.contexts[context].parent;
    }
    if (context == kNone) return std::nullopt;
    return names_[profile_.contexts[context].function];
  }

  void put_call(Json& event, const TimedCall& call, const Span& span) const {
    const FunctionId function = profile_.contexts[call.callee].function;
    put_event(event, names_[function], objects_[function], "X", process_of(call), tid_of(call),
              span.start_ns);
    put_microseconds(event, "dur", span.end_ns - span.start_ns);
    event.attributeObject("args", [&] {
      event.field("caller", caller_name(call.caller));
      if (call.began_earlier) event.field("began_earlier", true);
      if (call.unfinished) event.field("unfinished", true);
      if (call.kept) event.field("among_slowest", true);
      if (call.lower_bound) event.field("lower_bound", true);
    });
  }

  const Results& results_;
  const profile::Profile& profile_;
  std::vector<std::uint32_t> pids_;
  std::vector<std::uint64_t> starts_;
  List<FunctionId, std::string> names_;
  List<FunctionId, std::string> objects_;
};

std::vector<std::string> caveats(const Results& results, std::uint64_t dropped,
                                 const std::vector<Untimed>& untimed) {
  const profile::Profile& profile = results.profile;
  std::vector<std::string> sentences;
  if (dropped > 0) {
    sentences.push_back(fmt::format(
        "The timeline holds only the last calls, and each function's slowest: its rings dropped "
        "{}. Raise ARCPROF_TIMELINE to keep more.",
        count_of(dropped, "earlier one", "earlier ones")));
  }
  if (!untimed.empty()) {
    const Untimed& first = untimed.front();
    sentences.push_back(fmt::format(
        "The timeline leaves out {} that had proved short and were only counted, such as {} of the "
        "{} of {}. Name a function in ARCPROF_TIME to have all of its calls.",
        count_of(untimed_calls_in(untimed), "call", "calls"), first.untimed_calls, first.calls,
        names::bare_name(profile.functions[first.function].symbol)));
  }
  std::uint64_t untraced = 0;
  for (const ThreadId id : profile.threads.ids()) {
    const Thread& thread = profile.threads[id];
    if (!thread.has_timeline && results.filtered.has_thread(id)) untraced += thread.pooled;
  }
  if (untraced > 0) {
    sentences.push_back(
        count_of(untraced, "thread has", "threads have") +
        " no timeline: ARCPROF_TIMELINE was not set there, or the file had no room.");
  }
  if (profile.timeline.empty()) {
    sentences.emplace_back(
        "No call is on the timeline. It holds only instrumented functions, and in mode auto only "
        "their timed calls.");
  }
  return sentences;
}

}  // namespace

std::string trace(const Results& results, const ExportOptions& options) {
  const auto& threads = results.profile.threads;
  if (std::ranges::none_of(threads, &Thread::has_timeline)) {
    throw Error(
        "this profile has no timeline; run the program with ARCPROF_TIMELINE set to a size, such "
        "as "
        "4M, and export its own files rather than a merged one");
  }
  std::uint64_t dropped = 0;
  for (const ThreadId id : threads.ids()) {
    if (results.filtered.has_thread(id)) dropped += threads[id].dropped_calls;
  }
  const std::vector<Untimed> untimed = untimed_functions(results);
  std::vector<std::string> notes = caveats(results, dropped, untimed);
  std::ranges::for_each(notes, options.warn);
  notes.insert(notes.end(), results.filtered.notes.begin(), results.filtered.notes.end());
  notes.insert(notes.end(), results.warnings.begin(), results.warnings.end());
  return Json::document([&](Json& json) {
    TraceWriter(results, options.names).write(json, dropped, untimed, notes);
  });
}

}  // namespace arcprof::formats
