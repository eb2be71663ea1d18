#include "tools/analysis/merge/merged_file.h"

#include <algorithm>
#include <limits>
#include <set>

namespace arcprof::analysis {
namespace {

using profile::Fields;
using profile::Process;
using profile::RecordReader;

enum Kind : std::uint8_t {
  kProcess = 1,
  kWarning,
  kObject,
  kFunction,
  kLocation,
  kThread,
  kNode,
  kLine,
  kCall
};

constexpr Time kLongestTime = Time{1} << 92;  // two million years, so that no sum can wrap
constexpr std::uint64_t kMostEvents = std::uint64_t{1} << 63;
constexpr std::size_t kMostArguments = 64 << 10;
constexpr std::size_t kMostInlinedFrames = 4 << 10;

// Flags are the bits of one number, the first lowest.
template <typename... Flags>
unsigned pack(Flags... flags) {
  unsigned bits = 0;
  unsigned next = 0;
  ((bits |= unsigned{flags} << next++), ...);
  return bits;
}

template <typename Number>
void take(RecordReader& in, Number& number) {
  number = in.number(std::numeric_limits<Number>::max());
}

template <typename... Flags>
void take_flags(RecordReader& in, Flags&... flags) {
  std::uint64_t bits = 0;
  take(in, bits);
  ((flags = (bits & 1) != 0, bits >>= 1), ...);
}

Id plus_one(Id id) { return id + 1; }  // which makes 0 of kNone

Id take_id_or_none(RecordReader& in, std::size_t count) {
  return static_cast<Id>(in.number(count)) - 1;
}

Id take_id(RecordReader& in, std::size_t count) {
  const Id id = take_id_or_none(in, count);
  in.require(id != kNone);
  return id;
}

double take_ns(RecordReader& in) { return ns_of(in.wide(kLongestTime)); }

void put_process(Fields& out, const Process& process) {
  out.text(process.program).number(process.arguments.size());
  for (const std::string& argument : process.arguments) out.text(argument);
  out.text(process.host).number(process.pid).number(process.kernel_start_time);
  out.number(process.rank ? *process.rank + 1 : 0).number(process.ranks);
  out.number(static_cast<std::uint64_t>(process.start_unix_ns)).number(process.start_monotonic_ns);
  out.number(time_of(process.elapsed_ns)).number(time_of(process.interval_cost_ns));
  out.number(static_cast<unsigned>(process.mode)).number(static_cast<unsigned>(process.clock));
  out.number(static_cast<unsigned>(process.ending));
  out.number(pack(process.windowed, process.paused, process.out_of_space, process.signal_taken,
                  process.samples_cut));
  out.number(process.sample_hz).number(process.perf_samples).number(process.timer_samples);
  out.number(process.lost_calls).number(process.run).number(time_of(process.children_cpu_ns));
}

Process take_process(RecordReader& in) {
  Process process;
  process.program = in.text();
  for (std::size_t left = in.number(kMostArguments); left > 0; --left)
    process.arguments.push_back(in.text());
  process.host = in.text();
  take(in, process.pid);
  take(in, process.kernel_start_time);
  if (const Id rank = take_id_or_none(in, kNone); rank != kNone) process.rank = rank;
  take(in, process.ranks);
  process.start_unix_ns = static_cast<std::int64_t>(in.number(~std::uint64_t{0}));
  take(in, process.start_monotonic_ns);
  process.elapsed_ns = take_ns(in);
  process.interval_cost_ns = take_ns(in);
  process.mode = in.number(profile::Mode::kExact);
  process.clock = in.number(profile::Clock::kMonotonic);
  process.ending = in.number(profile::Ending::kSnapshot);
  take_flags(in, process.windowed, process.paused, process.out_of_space, process.signal_taken,
             process.samples_cut);
  take(in, process.sample_hz);
  take(in, process.perf_samples);
  take(in, process.timer_samples);
  take(in, process.lost_calls);
  take(in, process.run);
  process.children_cpu_ns = take_ns(in);
  return process;
}

MergedProcess take_merged_process(RecordReader& in) {
  MergedProcess merged;
  merged.process = take_process(in);
  take(in, merged.samples);
  merged.cpu_ns = take_ns(in);
  merged.ending_warning = in.text();
  merged.figures.all_ns = take_ns(in);
  merged.figures.mpi_ns = std::min(take_ns(in), merged.figures.all_ns);
  for (std::size_t left = in.number(kNone); left > 0; --left) {
    merged.figures.functions.push_back(
        {take_id(in, kNone), in.number(kMostEvents), take_ns(in), take_ns(in)});
  }
  return merged;
}

MergedWarning take_warning(RecordReader& in) {
  constexpr auto kLast = static_cast<std::uint64_t>(MergedWarning::Kind::kOther);
  return {static_cast<MergedWarning::Kind>(std::min(in.number(~std::uint64_t{0}), kLast)),
          in.text()};
}

void write_catalog(profile::RecordWriter& records, const profile::Catalog& catalog) {
  const profile::Profile& profile = catalog.profile();
  for (const profile::Object& object : profile.objects)
    records.write(kObject, Fields().text(object.path));
  for (Id id = 0; id < profile.functions.size(); ++id) {
    const profile::Function& function = profile.functions[id];
    Fields out;
    out.number(plus_one(function.object)).text(function.symbol).text(function.file);
    out.number(function.line).number(catalog.variant_of(id));
    out.number(pack(function.instrumented, function.placeholder, function.region));
    records.write(kFunction, out);
  }
  for (const profile::Location& location : profile.locations) {
    // The innermost frames, and the real function.
    Fields out;
    out.number(std::min(location.size(), kMostInlinedFrames));
    for (std::size_t at = 0; at < location.size(); ++at) {
      if (at + 1 < kMostInlinedFrames || at + 1 == location.size())
        out.text(location[at].function).text(location[at].file).number(location[at].line);
    }
    records.write(kLocation, out);
  }
}

void write_tree(profile::RecordWriter& records, const SummedTree& tree) {
  for (const SummedTree::Thread& thread : tree.threads) {
    Fields out;
    out.text(thread.program).text(thread.name).number(thread.pooled).number(thread.overhead);
    records.write(kThread, out);
  }
  for (const SummedTree::Node& node : tree.nodes) {
    Fields out;
    out.number(plus_one(node.thread)).number(plus_one(node.parent)).number(plus_one(node.function));
    out.number(pack(node.self_estimated, node.total_estimated));
    records.write(kNode, out.number(node.short_calls).number(node.longest_untimed_ns));
  }
  for (const SummedTree::Line& line : tree.lines) {
    Fields out;
    out.number(plus_one(line.node)).number(plus_one(line.location));
    records.write(kLine, out.number(line.running).number(line.wait));
  }
  for (const SummedTree::Call& call : tree.calls) {
    Fields out;
    out.number(plus_one(call.caller)).number(plus_one(call.callee)).number(plus_one(call.site));
    out.number(call.counted ? call.count + 1 : 0).number(call.total);
    records.write(kCall, out.number(call.slowest).number(call.slowest_at));
  }
}

// All of a file but its processes and warnings, which are only checked.
class Content {
 public:
  Content(RecordReader& in, SummedTree& tree) : in_(in), tree_(tree) {
    while (in_.next()) take_record();
    in_.require(!programs_.empty() && functions_named_ <= functions_.size());
    for (const SummedTree::Thread& thread : tree_.threads)
      in_.require(programs_.contains(thread.program));
    std::vector<bool> called(tree_.nodes.size());
    for (const SummedTree::Call& call : tree_.calls) called[call.callee] = true;
    in_.require(std::ranges::count(called, false) == 0);
  }

  Renumbering add_to(profile::Catalog& catalog) {
    Renumbering ids;
    for (auto& [function, variant] : functions_) {
      function.object = catalog.object(objects_[function.object]);
      ids.functions.push_back(catalog.function(std::move(function), variant));
    }
    for (profile::Location& location : locations_)
      ids.locations.push_back(catalog.location(std::move(location)));
    return ids;
  }

  // How many records are processes and warnings.
  [[nodiscard]] std::size_t left_over() const { return left_over_; }

 private:
  void take_record() {
    switch (in_.kind()) {
      case kProcess:
        return check_process();
      case kWarning:
        take_warning(in_);
        ++left_over_;
        return;
      case kObject:
        return objects_.push_back(in_.text());
      case kFunction:
        return take_function();
      case kLocation:
        return take_location();
      case kThread:
        return tree_.threads.push_back(
            {in_.text(), in_.text(), in_.number(~std::uint64_t{0}), in_.wide(kLongestTime)});
      case kNode:
        return take_node();
      case kLine:
        return tree_.lines.push_back({take_id(in_, tree_.nodes.size()),
                                      take_id_or_none(in_, locations_.size()),
                                      in_.wide(kLongestTime), in_.wide(kLongestTime)});
      case kCall:
        return take_call();
      default:  // a later release's
        return;
    }
  }

  void check_process() {
    ++left_over_;
    MergedProcess merged = take_merged_process(in_);
    programs_.insert(std::move(merged.process.program));
    for (const FunctionFigures& figures : merged.figures.functions) {
      functions_named_ = std::max(functions_named_, plus_one(figures.function));
      count(ranks_calls_, figures.calls);
    }
  }

  void take_function() {
    auto& [function, variant] = functions_.emplace_back();
    function.object = take_id(in_, objects_.size());
    function.symbol = in_.text();
    function.file = in_.text();
    take(in_, function.line);
    take(in_, variant);
    take_flags(in_, function.instrumented, function.placeholder, function.region);
  }

  void take_location() {
    profile::Location& location = locations_.emplace_back();
    for (std::size_t left = in_.number(kMostInlinedFrames); left > 0; --left)
      location.push_back({in_.text(), in_.text(), in_.number(~std::uint32_t{0})});
    in_.require(!location.empty());
  }

  void take_node() {
    SummedTree::Node node{take_id(in_, tree_.threads.size()),
                          take_id_or_none(in_, tree_.nodes.size()),
                          take_id(in_, functions_.size())};
    take_flags(in_, node.self_estimated, node.total_estimated);
    take(in_, node.short_calls);
    take(in_, node.longest_untimed_ns);
    require_thread(node.parent, node.thread);
    tree_.nodes.push_back(node);
  }

  void take_call() {
    SummedTree::Call call{take_id_or_none(in_, tree_.nodes.size()),
                          take_id(in_, tree_.nodes.size()),
                          take_id_or_none(in_, locations_.size())};
    const std::uint64_t count_plus_one = in_.number(kMostEvents + 1);
    call.counted = count_plus_one != 0;
    call.count = call.counted ? count_plus_one - 1 : 0;
    call.total = in_.wide(kLongestTime);
    call.slowest = in_.wide(kLongestTime);
    call.slowest_at = in_.wide(kLongestTime);
    count(calls_, call.count);
    require_thread(call.caller, tree_.nodes[call.callee].thread);
    tree_.calls.push_back(call);
  }

  void require_thread(Id node, Id thread) const {
    in_.require(node == kNone || tree_.nodes[node].thread == thread);
  }

  void count(std::uint64_t& all, std::uint64_t more) const {
    in_.require(more <= kMostEvents - all);
    all += more;
  }

  RecordReader& in_;
  SummedTree& tree_;
  std::vector<std::string> objects_;
  std::vector<std::pair<profile::Function, std::uint64_t>> functions_;  // with their variants
  std::vector<profile::Location> locations_;
  std::set<std::string> programs_;
  Id functions_named_ = 0;  // by processes, which come first
  std::size_t left_over_ = 0;
  std::uint64_t calls_ = 0;
  std::uint64_t ranks_calls_ = 0;
};

}  // namespace

void MergedWriter::add(const MergedProcess& process) {
  Fields out;
  put_process(out, process.process);
  out.number(process.samples).number(time_of(process.cpu_ns)).text(process.ending_warning);
  out.number(time_of(process.figures.all_ns)).number(time_of(process.figures.mpi_ns));
  out.number(process.figures.functions.size());
  for (const FunctionFigures& figures : process.figures.functions) {
    out.number(plus_one(figures.function)).number(figures.calls);
    out.number(time_of(figures.self_ns)).number(time_of(figures.total_ns));
  }
  records_.write(kProcess, out);
}

void MergedWriter::add(const MergedWarning& warning) {
  records_.write(kWarning, Fields().number(static_cast<unsigned>(warning.kind)).text(warning.text));
}

void MergedWriter::finish(const profile::Catalog& catalog, const SummedTree& tree) {
  write_catalog(records_, catalog);
  write_tree(records_, tree);
  records_.finish();
}

MergedReader::MergedReader(const std::filesystem::path& file, profile::Catalog& catalog)
    : records_(file) {
  Content content(records_, tree_);
  ids_ = content.add_to(catalog);
  rest_ = content.left_over();
  renumber(tree_, ids_);
}

void MergedReader::read_rest(const std::function<void(MergedProcess)>& use_process,
                             const std::function<void(MergedWarning)>& use_warning) {
  records_.rewind();
  for (std::size_t left = rest_; left > 0;) {
    records_.require(records_.next());
    if (records_.kind() == kWarning || records_.kind() == kProcess) --left;
    if (records_.kind() == kWarning) use_warning(take_warning(records_));
    if (records_.kind() != kProcess) continue;
    MergedProcess merged = take_merged_process(records_);
    for (FunctionFigures& figures : merged.figures.functions) {
      records_.require(figures.function < ids_.functions.size());  // it may have changed since
      figures.function = ids_.functions[figures.function];
    }
    use_process(std::move(merged));
  }
}

}  // namespace arcprof::analysis
