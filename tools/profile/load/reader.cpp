#include "tools/profile/load/reader.h"

#include <fmt/core.h>

#include "tools/profile/file/snapshot.h"
#include "tools/profile/load/arc_reader.h"
#include "tools/profile/load/heap_reader.h"
#include "tools/profile/load/latency_reader.h"
#include "tools/profile/load/locks/lock_reader.h"
#include "tools/profile/load/prune.h"
#include "tools/profile/load/sample_reader.h"
#include "tools/profile/load/timeline_reader.h"
#include "tools/profile/load/work/work_reader.h"
#include "tools/support/limits.h"

namespace arcprof::profile {
namespace {

using format::Kind;

constexpr std::uint32_t kHighestFutureKind = 64;

Process process_of(const format::Header& header, const Timebase& time) {
  Process process;
  process.pid = header.lineage[0].pid;
  process.kernel_start_time = header.lineage[0].start_time;
  process.host = text_of(header.host);
  if (header.rank_plus_one != 0) process.rank = header.rank_plus_one - 1;
  process.ranks = header.ranks;
  process.run = header.run;
  process.children_cpu_ns = static_cast<double>(header.children_cpu_ns);
  process.start_unix_ns = header.start_unix_ns;
  process.start_monotonic_ns = header.start_clock.monotonic_ns;
  process.mode = header.mode == format::Mode::kExact ? Mode::kExact : Mode::kAuto;
  process.clock = header.clock == format::Clock::kTsc ? Clock::kTsc : Clock::kMonotonic;
  process.ending = header.ending == format::Ending::kExit       ? Ending::kNormal
                   : header.ending == format::Ending::kExec     ? Ending::kExec
                   : header.ending == format::Ending::kSnapshot ? Ending::kSnapshot
                                                                : Ending::kAbnormal;
  process.interval_cost_ns = time.in_ns(header.interval_cost) / 256;
  process.perf_samples = header.perf_samples;
  process.timer_samples = header.timer_samples;
  process.sample_hz = header.sample_hz;
  process.lost_calls = header.lost_calls;
  process.lost_children = header.lost_children != 0;
  process.out_of_space = (header.flags & format::Header::kOutOfSpace) != 0;
  process.signal_taken = (header.flags & format::Header::kSignalTaken) != 0;
  process.samples_cut = (header.flags & format::Header::kSamplesCut) != 0;
  process.no_sample_source = (header.flags & format::Header::kNoSampleSource) != 0;
  process.forked = header.first_ref != 0;
  process.refined_times = (header.flags & format::Header::kRefinedTimes) != 0;
  if (process.refined_times) {
    process.call_cost_ns = time.in_ns(header.call_cost) / 256;
    process.suspended_ns = static_cast<double>(header.clock_lead_ns[header.latest]);
  }
  return process;
}

bool read_command(Cursor content, Process& process) {
  format::Command command{};
  std::string_view text;
  if (!process.program.empty() || !content.take(command) || command.text_size > kLongestCommand ||
      !content.take_bytes(command.text_size, text)) {
    return false;
  }
  Cursor words(text);
  if (!words.take_text(process.program) || process.program.empty()) return false;
  for (std::string word; words.take_text(word);) process.arguments.push_back(word);
  return true;
}

template <typename Fixed, typename Reader>
bool read_as(RawRecord& record, Reader& reader) {
  Fixed fixed{};
  return record.content.take(fixed) && reader.read(fixed, record);
}

// These refer to the tree, and are read once that is whole.
struct Deferred {
  std::vector<RawRecord> samples;
  std::vector<RawRecord> probes;
  std::vector<RawRecord> timelines;
  std::vector<RawRecord> heap;
  std::vector<RawRecord> latency;
  std::vector<RawRecord> work;
};

bool take_sample(const RawRecord& record, TreeReader& tree, Deferred& deferred) {
  format::Sample sample{};
  if (!Cursor(record.content).take(sample)) return false;
  if ((sample.flags & (format::Sample::kPreempted | format::Sample::kPlacedWait)) != 0)
    return tree.read_part_of_wait(sample);
  // Outside a window a sample has no count, and is not worth unwinding.
  if (sample.count != 0) deferred.samples.push_back(record);
  return true;
}

template <typename Item>
void make_room(std::vector<Item>& items, std::size_t more) {
  if (items.size() + more > items.capacity())
    items.reserve(std::max(items.size() + more, 2 * items.size()));
}

// Counting first costs less than moving a large tree each time that it outgrows its room.
void make_room(Profile& profile, RecordStream records) {
  std::size_t nodes = 0;
  std::size_t edges = 0;
  while (const auto record = records.next()) {
    nodes += record->kind == Kind::kNode ? 1 : 0;
    edges += record->kind == Kind::kEdge ? 1 : 0;
  }
  make_room(profile.contexts, nodes);
  make_room(profile.edges, 2 * edges);  // each may have untimed calls too
}

// Returns whether the record made sense.
bool dispatch(RawRecord& record, Process& process, CodeReader& code, TreeReader& tree,
              ArcReader& arcs, Deferred& deferred) {
  if (record.kind == format::Arc::kKind) return read_as<format::Arc>(record, arcs);
  if (record.kind == format::ArcTable::kKind) return read_as<format::ArcTable>(record, arcs);
  if (record.kind == format::StackChunk::kKind) deferred.samples.push_back(record);
  if (record.kind == format::Probe::kKind) deferred.probes.push_back(record);
  if (record.kind == format::Heap::kKind || record.kind == format::HeapSite::kKind)
    deferred.heap.push_back(record);
  if (LatencyReader::reads(record.kind)) deferred.latency.push_back(record);
  if (record.kind == format::WorkLayout::kKind || record.kind == format::WorkCounters::kKind)
    deferred.work.push_back(record);
  switch (record.kind) {
    case Kind::kCommand:
      return read_command(record.content, process);
    case Kind::kObject:
      return read_as<format::Object>(record, code);
    case Kind::kFunction:
      return read_as<format::Function>(record, code);
    case Kind::kThread:
      return read_as<format::Thread>(record, tree);
    case Kind::kNode:
      return read_as<format::Node>(record, tree);
    case Kind::kSlots:
      return read_as<format::Slots>(record, tree);
    case Kind::kEdge:
      return read_as<format::Edge>(record, tree);
    case Kind::kSample:
      return take_sample(record, tree, deferred);
    case Kind::kTimeline:
      deferred.timelines.push_back(record);
      return true;
    case Kind::kPrivate:
    case Kind::kBaseline:
      return true;
  }
  return static_cast<std::uint32_t>(record.kind) - 1 < kHighestFutureKind;
}

void narrow_to_window(Profile& profile, const Mark& mark, const Snapshot::Window& window,
                      const Timebase& time) {
  Process& process = profile.processes.back();
  const double word_ns = std::min(time.in_ns(window.times.elapsed), process.elapsed_ns);
  process.elapsed_ns = window.paused ? word_ns : process.elapsed_ns - word_ns;
  process.windowed = true;
  process.paused = window.paused;
  prune_idle(profile, mark);
}

std::string describe_damage(const Snapshot& snapshot, const RecordStream& records,
                            std::size_t damaged) {
  if (!records.is_whole()) {
    return fmt::format(
        "{} is cut short or damaged at byte {} of {}. What follows is lost, so counts and times "
        "are too low.",
        snapshot.name(), records.offset(), snapshot.header().end);
  }
  if (snapshot.has_lost_window()) {
    return fmt::format(
        "{} is cut short or damaged: it was stopped or reset, but its figures are those of the "
        "whole run.",
        snapshot.name());
  }
  if (damaged == 0) return {};
  return fmt::format(
      "{} is damaged: {} of its records or figures are lost, so counts and times may be wrong.",
      snapshot.name(), damaged);
}

}  // namespace

std::string read_process(const Snapshot& snapshot, LoadContext& load) {
  const format::Header& header = snapshot.header();
  const Timebase time(header, snapshot.name());

  Profile& profile = load.interner.profile();
  const Mark mark(profile);
  Process& process = profile.processes.emplace_back(process_of(header, time));
  if (process.refined_times) {
    for (const MetricId metric : {kBlocked, kPreempted})
      process.metrics.insert(profile.metrics[metric].name);
  }
  if (snapshot.is_live()) process.ending = Ending::kStillRunning;
  Resolver resolver(load);
  RecordIndex index(header.first_ref);
  CodeReader code(load.interner, resolver, index);
  TreeReader tree(header, time, code, profile, resolver, index);
  CallSites sites(profile, resolver);
  ArcReader arcs(code, load.interner, resolver, index, sites);
  RecordStream records({snapshot.bytes().start, snapshot.bytes().size}, header);
  make_room(profile, records);
  Deferred deferred;
  std::size_t damaged = 0;
  while (auto record = records.next())
    damaged += dispatch(*record, process, code, tree, arcs, deferred) ? 0 : 1;
  process.compilers = code.compilers();
  damaged += tree.finish(records.offset(), snapshot.furthest_end());
  damaged +=
      arcs.finish(static_cast<format::Ref>(header.first_ref + records.offset() / format::kUnit));
  if (snapshot.window()) deferred.probes.clear();  // they cover the whole run
  for (RawRecord& record : deferred.probes) damaged += read_as<format::Probe>(record, tree) ? 0 : 1;
  SampleReader sample_reader(tree, index, load.interner, resolver, sites, snapshot.bytes());
  for (RawRecord& record : deferred.samples) {
    const bool sound = record.kind == Kind::kSample
                           ? read_as<format::Sample>(record, sample_reader)
                           : read_as<format::StackChunk>(record, sample_reader);
    damaged += sound ? 0 : 1;
  }
  HeapReader heap_reader(index, load.interner, resolver, sample_reader);
  for (RawRecord& record : deferred.heap) {
    const bool sound = record.kind == format::Heap::kKind
                           ? read_as<format::Heap>(record, heap_reader)
                           : read_as<format::HeapSite>(record, heap_reader);
    damaged += sound ? 0 : 1;
  }
  heap_reader.finish();
  damaged +=
      LockReader(snapshot.bytes(), time, index, load.interner, resolver, sample_reader.stacks())
          .read();
  sample_reader.finish(arcs.hooks_run());
  damaged += load.validator.clear_impossible(profile, mark, /*forked=*/header.first_ref != 0);
  LatencyReader latency_reader(snapshot, time, index, code, profile, mark);
  for (RawRecord& record : deferred.latency) damaged += latency_reader.read(record) ? 0 : 1;
  std::vector<TimedCall> slowest = std::move(latency_reader).finish();
  WorkReader work_reader(code, index, load, mark);
  for (RawRecord& record : deferred.work) {
    const bool sound = record.kind == format::WorkLayout::kKind
                           ? read_as<format::WorkLayout>(record, work_reader)
                           : read_as<format::WorkCounters>(record, work_reader);
    damaged += sound ? 0 : 1;
  }
  work_reader.finish();
  if (snapshot.has_timelines()) {
    TimelineReader timeline_reader(snapshot, time, index, profile, mark, std::move(slowest));
    for (RawRecord& record : deferred.timelines)
      damaged += read_as<format::Timeline>(record, timeline_reader) ? 0 : 1;
  }
  if (snapshot.window()) narrow_to_window(profile, mark, *snapshot.window(), time);
  if (process.program.empty()) process.program = kUnknownObject;
  return describe_damage(snapshot, records, damaged);
}

}  // namespace arcprof::profile
