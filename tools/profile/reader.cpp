#include "tools/profile/reader.h"

#include <fmt/core.h>

#include <algorithm>
#include <functional>
#include <map>

#include "tools/profile/error.h"
#include "tools/profile/records.h"

namespace arcprof::profile {
namespace {

using format::Kind;
using format::Ref;

constexpr double kMostNs = 1e17;  // three years, over all threads: sums of many files fit 64 bits
constexpr char kUnknownObject[] = "[unknown]";

// Throws if the rate is impossible, since every time rests on it.
double ns_per_tick(const format::Header& header, const std::string& name) {
  const format::ClockPair& latest = header.latest_clock[header.latest];
  const double rate =
      static_cast<double>(latest.monotonic_ns - header.start_clock.monotonic_ns) /
      static_cast<double>(std::max<std::uint64_t>(latest.ticks - header.start_clock.ticks, 1));
  if (rate < 0.01 || rate > 10'000) {
    throw Error(fmt::format(
        "{} has a damaged header: its clock is impossible. Copy or record it again.", name));
  }
  return rate;
}

class Reader {
 public:
  Reader(const format::Header& header, double rate, Workbench& workbench)
      : header_(header),
        rate_(rate),
        catalog_(workbench.catalog),
        profile_(workbench.catalog.profile()),
        resolver_(workbench),
        first_context_(profile_.contexts.size()) {
    add_process();
  }

  // Returns whether the record made sense.
  bool read(RawRecord& record) {
    current_ = record.ref - header_.first_ref;
    index_.resize(current_ + 1);
    index_[current_].kind = record.kind;
    switch (record.kind) {
      case Kind::kCommand:
        return parse(record, &Reader::read_command);
      case Kind::kObject:
        return parse(record, &Reader::read_object);
      case Kind::kFunction:
        return parse(record, &Reader::read_function);
      case Kind::kThread:
        return parse(record, &Reader::read_thread);
      case Kind::kNode:
        return parse(record, &Reader::read_node);
      case Kind::kSlots:
        return parse(record, &Reader::read_slots);
      case Kind::kPrivate:
        return true;
      case Kind::kEdge:
        return parse(record, &Reader::read_edge);
      case Kind::kSample:
        samples_.push_back(record.content);
        return true;
    }
    // Later releases may add kinds, but only in order.
    return static_cast<std::uint32_t>(record.kind) - 1 < 64;
  }

  // Reads what refers forward. Returns the number of damaged records.
  std::size_t finish() {
    std::size_t damaged = 0;
    for (const auto& [edge, calls] : untimed_) {
      const Id timed = find(edge, Kind::kEdge);
      if (timed < kDropped) {
        add_untimed(timed, calls);
      } else if (timed == kNone && edge - header_.first_ref < index_.size()) {
        ++damaged;  // a later one is only newer than this reading of a running process
      }
    }
    for (Cursor& content : samples_) {
      format::Sample sample{};
      if (!content.take(sample) || !read_sample(sample, content)) ++damaged;
    }
    for (const auto& [id, raw] : threads_) finish_thread(profile_.threads[id], raw);
    if (process().program.empty()) process().program = kUnknownObject;
    return damaged;
  }

 private:
  static constexpr Id kDropped = kNone - 1;  // on purpose: part of the runtime's calibration

  struct Entry {
    Kind kind{};
    Id id = kNone;
  };
  struct Code {
    Id function;
    Address start;
  };

  template <typename T>
  bool parse(RawRecord& record, bool (Reader::*read_as)(const T&, Cursor&)) {
    T fixed{};
    return record.content.take(fixed) && (this->*read_as)(fixed, record.content);
  }

  [[nodiscard]] Id find(Ref ref, Kind kind) const {
    const std::size_t unit = ref - header_.first_ref;
    return ref >= header_.first_ref && unit < index_.size() && index_[unit].kind == kind
               ? index_[unit].id
               : kNone;
  }

  bool keep(std::size_t id) {
    index_[current_].id = static_cast<Id>(id);
    return true;
  }

  Process& process() { return profile_.processes.back(); }

  [[nodiscard]] double in_ns(std::uint64_t ticks) const {
    return std::min(static_cast<double>(ticks) * rate_, kMostNs);
  }

  [[nodiscard]] double since_start(std::uint64_t tick) const {
    return tick > header_.start_clock.ticks ? in_ns(tick - header_.start_clock.ticks) : 0;
  }

  // False, with nothing counted, if the file claims more time than any run has had.
  bool count_time(double ns) {
    if (total_ns_ + ns >= kMostNs) return false;
    total_ns_ += ns;
    return true;
  }

  void add_process() {
    Process& added = profile_.processes.emplace_back();
    added.pid = header_.lineage[0].pid;
    added.kernel_start_time = header_.lineage[0].start_time;
    added.host = text_of(header_.host);
    added.start_unix_ns = header_.start_unix_ns;
    added.elapsed_ns = since_start(header_.exit_tick);
    added.mode = header_.mode == format::Mode::kExact ? Mode::kExact : Mode::kAuto;
    added.clock = header_.clock == format::Clock::kTsc ? Clock::kTsc : Clock::kMonotonic;
    added.ending = header_.ending == format::Ending::kExit   ? Ending::kNormal
                   : header_.ending == format::Ending::kExec ? Ending::kExec
                                                             : Ending::kAbnormal;
    added.interval_cost_ns = in_ns(header_.interval_cost) / 256;
    added.perf_samples = header_.perf_samples;
    added.timer_samples = header_.timer_samples;
    added.sample_hz = header_.sample_hz;
    added.lost_calls = header_.lost_calls;
    added.out_of_space = (header_.flags & format::Header::kOutOfSpace) != 0;
    added.signal_taken = (header_.flags & format::Header::kSignalTaken) != 0;
    added.samples_cut = (header_.flags & format::Header::kSamplesCut) != 0;
  }

  bool read_command(const format::Command& command, Cursor& tail) {
    std::string_view text;
    if (!tail.take_bytes(command.text_size, text)) return false;
    Cursor words(text);
    if (!words.take_text(process().program)) return false;
    for (std::string word; words.take_text(word);) process().arguments.push_back(word);
    return true;
  }

  bool read_object(const format::Object& object, Cursor& tail) {
    BinaryIdentity identity;
    std::string_view image;
    if (!tail.take_text(identity.path) || !tail.take_bytes(object.image_size, image) ||
        format::checksum(image.data(), image.size()) != object.image_checksum ||
        object.build_id_size > sizeof object.build_id) {
      return false;
    }
    identity.build_id.assign(object.build_id, object.build_id + object.build_id_size);
    identity.size = object.file_size;
    identity.modified_ns = object.modified_ns;
    identity.image = image;
    return keep(resolver_.add_module(identity, (object.flags & format::Object::kRuntime) != 0));
  }

  bool read_function(const format::Function& raw, Cursor& tail) {
    Function function;
    if (!tail.take_text(function.symbol) || !tail.take_text(function.file)) return false;
    const Id module = find(raw.object, Kind::kObject);
    if (module != kNone && resolver_.object_of(module) == kNone) return keep(kDropped);
    function.object =
        module != kNone ? resolver_.object_of(module) : catalog_.object(kUnknownObject);
    function.line = raw.line;
    function.instrumented = true;
    // Without debug information the file is as the compiler was given it, and may be ambiguous.
    const std::uint64_t variant = function.file.starts_with('/') ? 0 : raw.start;
    const Code code{catalog_.function(std::move(function), variant), {module, raw.start}};
    if (module != kNone) resolver_.add_instrumented(code.start, raw.size, code.function);
    code_.push_back(code);
    return keep(code_.size() - 1) && (module != kNone || raw.object == 0);
  }

  bool read_thread(const format::Thread& raw, Cursor& /*tail*/) {
    if ((raw.flags & format::Thread::kCalibration) != 0) return keep(kDropped);
    Thread& thread = profile_.threads.emplace_back();
    thread.process = static_cast<Id>(profile_.processes.size() - 1);
    thread.tid = raw.tid;
    thread.name = text_of(raw.name);
    thread.pooled = raw.pooled;
    thread.unsampled = (raw.flags & format::Thread::kUnsampled) != 0;
    process().elapsed_ns = std::max(process().elapsed_ns, since_start(raw.last_tick));
    threads_.emplace_back(static_cast<Id>(profile_.threads.size() - 1), raw);
    keep(threads_.back().first);
    open_rows_[raw.current] = 0;
    if (!count_time(in_ns(raw.overhead_ticks))) return false;
    thread.overhead_ns = in_ns(raw.overhead_ticks);
    return true;
  }

  bool read_node(const format::Node& node, Cursor& /*tail*/) {
    Context context;
    context.thread = find(node.thread, Kind::kThread);
    if (context.thread >= kDropped) return context.thread == kDropped && keep(kDropped);
    const auto id = static_cast<Id>(profile_.contexts.size());
    context.system_site = (node.record.flags & format::Node::kSystemSite) != 0;
    context.overflow = (node.record.flags & format::Node::kOverflow) != 0;
    Id code = kNone;
    if (node.parent == 0) {
      if (profile_.threads[context.thread].root != kNone || node.record.flags != 0) return false;
      profile_.threads[context.thread].root = id;
    } else {
      context.parent = find(node.parent, Kind::kNode);
      if (context.parent >= kDropped || profile_.contexts[context.parent].thread != context.thread)
        return false;
      if (!context.system_site) {
        code = find(node.function, Kind::kFunction);
        if (code >= kDropped) return false;
        context.function = code_[code].function;
      }
    }
    const bool plausible = count_time(in_ns(node.ticks));
    if (plausible) {
      context.intervals = node.intervals;
      context.measured_ns = in_ns(node.ticks);
      context.wait_ns = static_cast<double>(node.wait_ns);
    }
    profile_.contexts.push_back(context);
    code_of_context_.push_back(code);
    return keep(id) && plausible;
  }

  bool read_slots(const format::Slots& /*head*/, Cursor& slots) {
    std::uint64_t address = header_.base_address + (header_.first_ref + current_) * format::kUnit;
    for (format::Slot slot{}; slots.take(slot);) {
      address += sizeof slot;
      if (slot.key != format::Slot::kRowHead) {
        if (slot.calls != 0) untimed_[slot.target] += slot.calls;
      } else if (const auto open = open_rows_.find(address); open != open_rows_.end()) {
        open->second = slot.target;
      }
    }
    return true;
  }

  bool read_edge(const format::Edge& raw, Cursor& /*tail*/) {
    Edge edge;
    edge.caller = find(raw.caller, Kind::kNode);
    edge.callee = find(raw.callee, Kind::kNode);
    if (edge.caller == kDropped && edge.callee == kDropped) return keep(kDropped);
    if (edge.caller >= kDropped || edge.callee >= kDropped) return false;
    const Context& callee = profile_.contexts[edge.callee];
    if (callee.thread != profile_.contexts[edge.caller].thread || callee.parent == kNone)
      return false;
    const Id code = code_of_context_[edge.caller - first_context_];
    if (raw.site != 0 && code != kNone) {
      edge.site = resolver_.location_of(
          {code_[code].start.module, code_[code].start.offset + raw.site - 1});
    }
    edge.calls = raw.calls;
    edge.duration_ns = in_ns(raw.ticks);
    edge.slowest_ns = in_ns(raw.slowest_ticks);
    edge.slowest_at_ns = since_start(raw.slowest_at);
    profile_.edges.push_back(edge);
    return keep(profile_.edges.size() - 1);
  }

  void add_untimed(Id timed, std::uint64_t calls) {
    Edge edge;
    edge.caller = profile_.edges[timed].caller;
    edge.callee = profile_.edges[timed].callee;
    edge.timed = false;
    edge.calls = calls;
    profile_.edges.push_back(edge);
    untimed_callees_[{edge.caller, profile_.contexts[edge.callee].function}] = edge.callee;
  }

  bool read_excerpt(Cursor& tail, Snapshot& snapshot) {
    format::Excerpt excerpt{};
    if (!tail.take(excerpt)) return false;
    std::ranges::transform(excerpt.registers, snapshot.registers.begin(), std::bit_not());
    for (std::uint32_t count = 0; count < excerpt.mappings; ++count) {
      format::Mapping mapping{};
      if (count > 64 || !tail.take(mapping)) return false;
      const Id module = find(mapping.object, Kind::kObject);
      if (module == kNone) return false;
      snapshot.modules.push_back(
          {mapping.start, mapping.end, mapping.bias, &resolver_.binary_of(module), module});
    }
    std::string_view stack;
    if (!tail.take_bytes(excerpt.stack_size, stack)) return false;
    for (const char byte : stack) snapshot.stack += static_cast<char>(~byte);
    return true;
  }

  bool read_sample(const format::Sample& raw, Cursor& tail) {
    Sample sample;
    sample.context = find(raw.node, Kind::kNode);
    sample.count = raw.count;
    sample.weight_ns = static_cast<double>(raw.weight_ns);
    sample.in_hook = (raw.flags & format::Sample::kInHook) != 0;
    sample.in_runtime = (raw.flags & format::Sample::kInRuntime) != 0;
    const bool has_excerpt = (raw.flags & format::Sample::kHasExcerpt) != 0;
    const Id module = find(raw.object, Kind::kObject);
    Snapshot snapshot;
    if (sample.context >= kDropped || (raw.object != 0 && module == kNone) ||
        (has_excerpt && !read_excerpt(tail, snapshot))) {
      return false;
    }
    if (module != kNone) {
      place(sample,
            resolver_.resolve({module, raw.address}, has_excerpt ? &snapshot : nullptr, sample));
    } else if (raw.address == format::Sample::kGeneratedCode) {
      sample.below.push_back(
          {catalog_.placeholder("[generated code]", catalog_.object(kUnknownObject))});
    }
    profile_.samples.push_back(std::move(sample));
    return true;
  }

  // A function's first and last instructions run while its caller is current.
  void place(Sample& sample, Id reached) {
    const Context& context = profile_.contexts[sample.context];
    const Id own =
        context.system_site ? profile_.contexts[context.parent].function : context.function;
    if (reached == own || reached == kNone) return;
    const auto callee = untimed_callees_.find({sample.context, reached});
    if (callee != untimed_callees_.end()) {
      sample.callee = callee->second;
    } else {
      sample.location = kNone;
    }
  }

  void finish_thread(Thread& thread, const format::Thread& raw) {
    if ((raw.flags & format::Thread::kEnded) != 0) return;
    const std::uint64_t unit = (raw.current - header_.base_address) / format::kUnit;
    const Ref headed = open_rows_[raw.current];
    const Id open = find(headed != 0 ? headed : static_cast<Ref>(unit), Kind::kNode);
    if (open >= kDropped || &profile_.threads[profile_.contexts[open].thread] != &thread) return;
    thread.open = open;

    // It has read no clock since. Only an exit tells whether it was running or waiting.
    if (process().ending != Ending::kNormal || header_.exit_tick <= raw.last_tick) return;
    const double rest = in_ns(header_.exit_tick - raw.last_tick);
    if (!count_time(rest)) return;
    profile_.contexts[open].measured_ns += rest;
    profile_.contexts[open].wait_ns += std::min(rest, static_cast<double>(raw.exit_wait_ns));
  }

  const format::Header& header_;
  double rate_;
  Catalog& catalog_;
  Profile& profile_;
  Resolver resolver_;
  std::size_t first_context_;
  double total_ns_ = 0;

  std::vector<Entry> index_;  // by unit
  std::size_t current_ = 0;
  std::vector<Code> code_;
  std::vector<Id> code_of_context_;
  std::vector<std::pair<Id, format::Thread>> threads_;
  std::vector<Cursor> samples_;
  std::map<std::uint64_t, Ref> open_rows_;  // a thread's `current` -> the node of that row
  std::map<Ref, std::uint64_t> untimed_;
  std::map<std::pair<Id, Id>, Id> untimed_callees_;  // (caller, function) -> callee
};

}  // namespace

void read_process(std::string_view bytes, const std::string& name, Workbench& workbench) {
  const format::Header header = read_header(bytes, name);
  Reader reader(header, ns_per_tick(header, name), workbench);
  RecordStream records(bytes, header);
  std::size_t damaged = 0;
  while (auto record = records.next()) damaged += reader.read(*record) ? 0 : 1;
  damaged += reader.finish();

  std::vector<std::string>& warnings = workbench.catalog.profile().warnings;
  if (!records.is_whole()) {
    warnings.push_back(
        fmt::format("{} is cut short or damaged at byte {} of {}. What follows is lost, "
                    "so counts and times are too low.",
                    name, records.offset(), header.end));
  }
  if (damaged != 0) {
    warnings.push_back(
        fmt::format("{} is damaged: {} of its records are lost, so counts and times "
                    "may be wrong.",
                    name, damaged));
  }
}

}  // namespace arcprof::profile
