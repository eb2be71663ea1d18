#include "tools/profile/reader.h"

#include <fmt/core.h>

#include "tools/profile/limits.h"
#include "tools/profile/mapped_file.h"
#include "tools/profile/sample_reader.h"

namespace arcprof::profile {
namespace {

using format::Kind;

constexpr std::uint32_t kHighestFutureKind = 64;
constexpr std::uint64_t kMostUnpublishedBytes = 64 << 10;  // that a slot may already refer to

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
  process.out_of_space = (header.flags & format::Header::kOutOfSpace) != 0;
  process.signal_taken = (header.flags & format::Header::kSignalTaken) != 0;
  process.samples_cut = (header.flags & format::Header::kSamplesCut) != 0;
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

// Returns whether the record made sense.
bool dispatch(RawRecord& record, Process& process, CodeReader& code, TreeReader& tree,
              std::vector<RawRecord>& samples) {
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
      samples.push_back(record);
      return true;
    case Kind::kPrivate:
    case Kind::kWindow:
    case Kind::kTimeline:
      return true;
  }
  return static_cast<std::uint32_t>(record.kind) - 1 < kHighestFutureKind;
}

// Where a running process may have got to since its header was read.
std::uint64_t furthest_end(std::string_view bytes) {
  format::Header now{};
  Cursor(bytes).take(now);
  return std::min(now.end, kLargestFile) + kMostUnpublishedBytes;
}

}  // namespace

std::string read_process(const std::filesystem::path& file, Workbench& workbench) {
  const std::string name = file;
  // A running process lengthens its file, so only a mapping made after this reaches `end`.
  const format::Header header = read_header(MappedFile(file).bytes(), name);
  const MappedFile mapped(file);
  const Timebase time(header, name);

  Profile& profile = workbench.catalog.profile();
  Process& process = profile.processes.emplace_back(process_of(header, time));
  Resolver resolver(workbench);
  RecordIndex index(header.first_ref);
  CodeReader code(workbench.catalog, resolver, index);
  TreeReader tree(header, time, code, profile, resolver, index);
  RecordStream records(mapped.bytes(), header);
  std::vector<RawRecord> samples;
  std::size_t damaged = 0;
  while (auto record = records.next())
    damaged += dispatch(*record, process, code, tree, samples) ? 0 : 1;
  damaged += tree.finish(records.offset(), furthest_end(mapped.bytes()));
  SampleReader sample_reader(tree, index, workbench.catalog, resolver);
  for (RawRecord& record : samples)
    damaged += read_as<format::Sample>(record, sample_reader) ? 0 : 1;
  damaged += workbench.plausibility.clear_impossible(profile, /*forked=*/header.first_ref != 0);
  if (process.program.empty()) process.program = kUnknownObject;

  if (!records.is_whole()) {
    return fmt::format(
        "{} is cut short or damaged at byte {} of {}. What follows is lost, so counts and times "
        "are too low.",
        name, records.offset(), header.end);
  }
  if (damaged == 0) return {};
  return fmt::format(
      "{} is damaged: {} of its records or figures are lost, so counts and times may be wrong.",
      name, damaged);
}

}  // namespace arcprof::profile
