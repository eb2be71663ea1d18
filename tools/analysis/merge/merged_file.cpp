#include "tools/analysis/merge/merged_file.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <set>

#include "tools/support/limits.h"

namespace arcprof::analysis {
namespace {

using profile::Fields;
using profile::Process;
using profile::RecordReader;
using profile::Warning;
using profile::Wide;

enum Kind : std::uint8_t {
  kProcess = 1,
  kWarning,
  kObject,
  kFunction,
  kLocation,
  kThread,
  kNode,
  kLine,
  kCall,
  kMetric,
  kLineValues,
  kProcessMetrics
};

constexpr Wide kLargestAmount = Wide{1} << 92;  // as a time, two million years
constexpr std::uint64_t kMostEvents = std::uint64_t{1} << 63;
constexpr std::size_t kMostArguments = 64 << 10;
constexpr std::size_t kMostInlinedFrames = 4 << 10;
constexpr std::size_t kMostMetrics = 64;
constexpr std::size_t kLongestMetricName = 40;
constexpr std::size_t kValuesInRecord = 64 << 10;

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

template <typename ItemId>
ItemId take_id_or_none(RecordReader& in, std::size_t count) {
  return ItemId(static_cast<Id>(in.number(count)) - 1);
}

template <typename ItemId>
ItemId take_id(RecordReader& in, std::size_t count) {
  const auto id = take_id_or_none<ItemId>(in, count);
  in.require(id != kNone);
  return id;
}

// A time, or the value of any other metric.
Wide amount_of(double value) {
  const double steps =
      std::min(std::round(value * kStepsInOne), static_cast<double>(kLargestAmount));
  return steps > 0 ? static_cast<Wide>(steps) : 0;
}

double take_amount(RecordReader& in) {
  return static_cast<double>(in.wide(kLargestAmount)) / kStepsInOne;
}

// Outputs use it as a key or a title, so it must be a plain word.
std::string take_metric_name(RecordReader& in) {
  std::string name = in.text();
  in.require(!name.empty() && name.size() <= kLongestMetricName &&
             name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-") == std::string::npos);
  return name;
}

void put_process(Fields& out, const Process& process) {
  out.text(process.program).number(process.arguments.size());
  for (const std::string& argument : process.arguments) out.text(argument);
  out.text(process.host).number(process.pid).number(process.kernel_start_time);
  out.number(process.rank ? *process.rank + 1 : 0).number(process.ranks);
  out.number(static_cast<std::uint64_t>(process.start_unix_ns)).number(process.start_monotonic_ns);
  out.number(amount_of(process.elapsed_ns)).number(amount_of(process.interval_cost_ns));
  out.number(static_cast<unsigned>(process.mode)).number(static_cast<unsigned>(process.clock));
  out.number(static_cast<unsigned>(process.ending));
  out.number(pack(process.windowed, process.paused, process.out_of_space, process.signal_taken,
                  process.samples_cut, process.lost_children));
  out.number(process.sample_hz).number(process.perf_samples).number(process.timer_samples);
  out.number(process.lost_calls).number(process.run).number(amount_of(process.children_cpu_ns));
}

Process take_process(RecordReader& in) {
  Process process;
  process.program = in.text();
  for (std::size_t left = in.number(kMostArguments); left > 0; --left)
    process.arguments.push_back(in.text());
  process.host = in.text();
  take(in, process.pid);
  take(in, process.kernel_start_time);
  if (const Id rank = take_id_or_none<Id>(in, kNone); rank != kNone) process.rank = rank;
  take(in, process.ranks);
  process.start_unix_ns = static_cast<std::int64_t>(in.number(~std::uint64_t{0}));
  take(in, process.start_monotonic_ns);
  process.elapsed_ns = take_amount(in);
  process.interval_cost_ns = take_amount(in);
  process.mode = in.number(profile::Mode::kExact);
  process.clock = in.number(profile::Clock::kMonotonic);
  process.ending = in.number(profile::Ending::kSnapshot);
  take_flags(in, process.windowed, process.paused, process.out_of_space, process.signal_taken,
             process.samples_cut, process.lost_children);
  take(in, process.sample_hz);
  take(in, process.perf_samples);
  take(in, process.timer_samples);
  take(in, process.lost_calls);
  take(in, process.run);
  process.children_cpu_ns = take_amount(in);
  return process;
}

void put_rank_values(Fields& out, const Columns<Id>& columns) {
  std::size_t count = 0;
  columns.for_each([&](Id, MetricId, double) { ++count; });
  out.number(count);
  columns.for_each([&](Id row, MetricId metric, double value) {
    out.number(plus_one(metric)).number(plus_one(row)).number(amount_of(value));
  });
}

// Reads a process, from its own record and from the one about its metrics, which may precede it.
class ProcessReader {
 public:
  void take_metrics(RecordReader& in) {
    next_ = fresh();
    for (std::size_t left = in.number(kMostMetrics); left > 0; --left)
      next_.process.metrics.insert(take_metric_name(in));
    take_flags(in, next_.figures.only_elapsed);
    for (Columns<Id>* columns : {&next_.figures.self, &next_.figures.total}) {
      for (std::size_t left = in.number(Id{kNone}); left > 0; --left) {
        const auto metric = take_id<MetricId>(in, kMostMetrics);
        const auto row = take_id<Id>(in, kMostRows);
        columns->add(row, metric, take_amount(in));
      }
    }
    for (std::size_t left = in.number(profile::kMostCompilers); left > 0; --left)
      next_.process.compilers.insert(in.text().substr(0, profile::kLongestCompilerName));
  }

  MergedProcess take(RecordReader& in) {
    MergedProcess merged = std::exchange(next_, fresh());
    std::set<std::string> metrics = std::move(merged.process.metrics);
    std::set<std::string> compilers = std::move(merged.process.compilers);
    merged.process = take_process(in);
    merged.process.compilers = std::move(compilers);
    merged.process.metrics = std::move(metrics);
    analysis::take(in, merged.samples);
    merged.cpu_ns = take_amount(in);
    merged.ending_warning = in.text();
    ProcessFigures& figures = merged.figures;
    figures.all_ns = take_amount(in);
    figures.mpi_ns = std::min(take_amount(in), figures.all_ns);
    const Id rows = in.number(kMostRows);
    for (Id row = 0; row < rows; ++row) {
      figures.functions.push_back(take_id<FunctionId>(in, kNone));
      figures.calls.push_back(in.number(kMostEvents));
      for (Columns<Id>* columns : {&figures.self, &figures.total}) {
        const double elapsed_ns = take_amount(in);
        if (figures.only_elapsed) columns->add(row, kRunning, elapsed_ns);
      }
    }
    return merged;
  }

 private:
  static constexpr Id kMostRows = 4 << 20;  // more would not fit in a record

  static MergedProcess fresh() {
    MergedProcess merged;
    merged.figures.only_elapsed = true;
    return merged;
  }

  MergedProcess next_ = fresh();
};

// Whether the figures name only what the file has.
bool is_within(const ProcessFigures& figures, const Renumbering& ids) {
  const auto known = [&](MetricId metric) { return metric < ids.metrics.size(); };
  return std::ranges::all_of(figures.functions,
                             [&](FunctionId id) { return id < ids.functions.size(); }) &&
         std::ranges::all_of(figures.self.metrics(), known) &&
         std::ranges::all_of(figures.total.metrics(), known);
}

Warning take_warning(RecordReader& in) {
  constexpr auto kLast = static_cast<std::uint64_t>(Warning::Kind::kOther);
  return {static_cast<Warning::Kind>(std::min(in.number(~std::uint64_t{0}), kLast)), in.text()};
}

void write_names(profile::RecordWriter& records, const profile::Interner& names) {
  const profile::Profile& profile = names.profile();
  for (const profile::Metric& metric : profile.metrics) {
    Fields out;
    out.text(metric.name).number(static_cast<unsigned>(metric.unit));
    records.write(kMetric, out.number(pack(metric.sampled, metric.internal)));
  }
  for (const profile::Object& object : profile.objects)
    records.write(kObject, Fields().text(object.path));
  for (const FunctionId id : profile.functions.ids()) {
    const profile::Function& function = profile.functions[id];
    Fields out;
    out.number(plus_one(function.object)).text(function.symbol).text(function.file);
    out.number(function.line).number(names.variant_of(id));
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

// Running and waiting stand in the lines' own records.
void write_line_values(profile::RecordWriter& records, const Columns<LineId>& columns) {
  MetricId column = kNone;
  std::vector<std::pair<LineId, double>> values;
  const auto flush = [&] {
    if (values.empty()) return;
    Fields out;
    out.number(plus_one(column)).number(values.size());
    for (const auto& [line, value] : std::exchange(values, {}))
      out.number(plus_one(line)).number(amount_of(value));
    records.write(kLineValues, out);
  };
  columns.for_each([&](LineId line, MetricId metric, double value) {
    if (metric == kRunning || metric == kWaiting) return;
    if (metric != column || values.size() == kValuesInRecord) flush();
    column = metric;
    values.emplace_back(line, value);
  });
  flush();
}

void write_tree(profile::RecordWriter& records, const MergedTree& tree) {
  for (const ThreadId id : tree.threads.ids()) {
    const MergedThread& thread = tree.threads[id];
    Fields out;
    out.text(thread.program).text(thread.name).number(thread.pooled);
    records.write(kThread, out.number(amount_of(tree.overhead_ns[id])));
  }
  for (const Node& node : tree.nodes) {
    Fields out;
    out.number(plus_one(node.thread)).number(plus_one(node.parent)).number(plus_one(node.function));
    out.number(pack(node.self_estimated, node.total_estimated, node.hides_tail_call))
        .number(node.short_calls);
    records.write(kNode, out.number(static_cast<Wide>(std::min(node.longest_untimed_ns, 0x1p63F))));
  }
  for (const LineId id : tree.lines.ids()) {
    Fields out;
    out.number(plus_one(tree.lines[id].node)).number(plus_one(tree.lines[id].location));
    for (const MetricId metric : {kRunning, kWaiting})
      out.number(amount_of(tree.line_values.at(id, metric)));
    records.write(kLine, out);
  }
  write_line_values(records, tree.line_values);
  for (const Call& call : tree.calls) {
    Fields out;
    out.number(plus_one(call.caller)).number(plus_one(call.callee)).number(plus_one(call.site));
    out.number(call.count ? *call.count + 1 : 0).number(amount_of(call.weight_ns));
    records.write(kCall,
                  out.number(amount_of(call.slowest_ns)).number(amount_of(call.slowest_at_ns)));
  }
}

// All of a file but its processes and warnings, which are only checked.
class Content {
 public:
  Content(RecordReader& in, MergedTree& tree) : in_(in), tree_(tree) {
    while (in_.next()) take_record();
    in_.require(!programs_.empty() && functions_named_ <= functions_.size() &&
                metrics_named_ <= std::max<std::size_t>(metric_ids_.size(), 1));
    for (const MergedThread& thread : tree_.threads)
      in_.require(programs_.contains(thread.program));
    std::vector<bool> called(tree_.nodes.size());
    for (const Call& call : tree_.calls) called[call.callee] = true;
    in_.require(std::ranges::count(called, false) == 0);
  }

  // Gives the tree the ids of `names`. Returns those for the file's processes.
  Renumbering add_to(profile::Interner& names) {
    Renumbering ids;
    ids.metrics = names.profile().metrics.declare_all(metrics_);
    for (auto& [function, variant] : functions_) {
      function.object = names.object(objects_[function.object]);
      ids.functions.push_back(names.function(std::move(function), variant));
    }
    for (profile::Location& location : locations_)
      ids.locations.push_back(names.location(std::move(location)));
    ids.apply_to(tree_);
    if (metric_ids_.empty()) return ids;
    for (MetricId& id : metric_ids_) id = ids.metrics[id];
    ids.metrics = metric_ids_;
    return ids;
  }

  // How many records are processes and warnings.
  [[nodiscard]] std::size_t left_over() const { return left_over_; }

 private:
  void take_record() {
    switch (in_.kind()) {
      case kProcessMetrics:
        return processes_.take_metrics(in_);
      case kProcess:
        return check_process();
      case kWarning:
        take_warning(in_);
        ++left_over_;
        return;
      case kMetric:
        return take_metric();
      case kObject:
        return objects_.push_back(in_.text());
      case kFunction:
        return take_function();
      case kLocation:
        return take_location();
      case kThread:
        tree_.threads.push_back({in_.text(), in_.text(), in_.number(~std::uint64_t{0})});
        return tree_.overhead_ns.push_back(take_amount(in_));
      case kNode:
        return take_node();
      case kLine:
        return take_line();
      case kLineValues:
        return take_line_values();
      case kCall:
        return take_call();
      default:  // a later release's
        return;
    }
  }

  void check_process() {
    ++left_over_;
    MergedProcess merged = processes_.take(in_);
    programs_.insert(std::move(merged.process.program));
    const ProcessFigures& figures = merged.figures;
    for (const FunctionId function : figures.functions)
      functions_named_ = std::max(functions_named_, plus_one(function));
    for (const Columns<Id>* columns : {&figures.self, &figures.total}) {
      for (const MetricId metric : columns->metrics())
        metrics_named_ = std::max(metrics_named_, plus_one(metric));
    }
    for (const std::uint64_t calls : figures.calls) count(ranks_calls_, calls);
  }

  void take_metric() {
    profile::Metric metric{take_metric_name(in_), in_.number(profile::Unit::kBytes)};
    take_flags(in_, metric.sampled, metric.internal);
    const MetricId known = metrics_.find(metric.name);
    in_.require(metric_ids_.size() < kMostMetrics && std::ranges::count(metric_ids_, known) == 0 &&
                (known == kNone || metrics_[known].unit == metric.unit));
    metric_ids_.push_back(known != kNone ? known : metrics_.add(metric));
  }

  void take_function() {
    auto& [function, variant] = functions_.emplace_back();
    function.object = take_id<ObjectId>(in_, objects_.size());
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
    const auto thread = take_id<ThreadId>(in_, tree_.threads.size());
    const auto parent = take_id_or_none<NodeId>(in_, tree_.nodes.size());
    require_thread(parent, thread);
    Node& node =
        tree_.nodes[tree_.add_node(thread, parent, take_id<FunctionId>(in_, functions_.size()))];
    take_flags(in_, node.self_estimated, node.total_estimated, node.hides_tail_call);
    take(in_, node.short_calls);
    node.longest_untimed_ns = static_cast<float>(in_.number(~std::uint64_t{0}));
  }

  void take_line() {
    const LineId line = tree_.lines.add({take_id<NodeId>(in_, tree_.nodes.size()),
                                         take_id_or_none<LocationId>(in_, locations_.size())});
    for (const MetricId metric : {kRunning, kWaiting})
      tree_.line_values.add(line, metric, take_amount(in_));
  }

  void take_line_values() {
    const MetricId metric = metric_ids_[take_id<MetricId>(in_, metric_ids_.size())];
    for (std::size_t left = in_.number(kValuesInRecord); left > 0; --left) {
      const auto line = take_id<LineId>(in_, tree_.lines.size());
      tree_.line_values.add(line, metric, take_amount(in_));
    }
  }

  void take_call() {
    Call call{take_id_or_none<NodeId>(in_, tree_.nodes.size()),
              take_id<NodeId>(in_, tree_.nodes.size()),
              take_id_or_none<LocationId>(in_, locations_.size()), std::nullopt};
    if (const std::uint64_t count_plus_one = in_.number(kMostEvents + 1); count_plus_one != 0)
      call.count = count_plus_one - 1;
    call.weight_ns = take_amount(in_);
    call.slowest_ns = std::min(take_amount(in_), call.weight_ns);
    call.slowest_at_ns = take_amount(in_);
    count(calls_, call.count.value_or(0));
    require_thread(call.caller, tree_.nodes[call.callee].thread);
    tree_.calls.push_back(call);
  }

  void require_thread(NodeId node, ThreadId thread) const {
    in_.require(node == kNone || tree_.nodes[node].thread == thread);
  }

  void count(std::uint64_t& all, std::uint64_t more) const {
    in_.require(more <= kMostEvents - all);
    all += more;
  }

  RecordReader& in_;
  MergedTree& tree_;
  ProcessReader processes_;
  profile::Metrics metrics_;
  profile::MetricMap metric_ids_;  // in metrics_, by their place in the file
  std::vector<std::string> objects_;
  std::vector<std::pair<profile::Function, std::uint64_t>> functions_;  // with their variants
  std::vector<profile::Location> locations_;
  std::set<std::string> programs_;
  Id functions_named_ = 0;  // by processes, which come first
  Id metrics_named_ = 0;
  std::size_t left_over_ = 0;
  std::uint64_t calls_ = 0;
  std::uint64_t ranks_calls_ = 0;
};

}  // namespace

void MergedWriter::add(const MergedProcess& process) {
  const ProcessFigures& figures = process.figures;
  Fields metrics;
  metrics.number(process.process.metrics.size());
  for (const std::string& name : process.process.metrics) metrics.text(name);
  metrics.number(pack(figures.only_elapsed));
  for (const Columns<Id>* columns : {&figures.self, &figures.total})
    put_rank_values(metrics, figures.only_elapsed ? Columns<Id>() : *columns);
  metrics.number(process.process.compilers.size());
  for (const std::string& compiler : process.process.compilers) metrics.text(compiler);
  records_.write(kProcessMetrics, metrics);

  Fields out;
  put_process(out, process.process);
  out.number(process.samples).number(amount_of(process.cpu_ns)).text(process.ending_warning);
  out.number(amount_of(figures.all_ns)).number(amount_of(figures.mpi_ns));
  out.number(figures.functions.size());
  for (Id row = 0; row < figures.functions.size(); ++row) {
    out.number(plus_one(figures.functions[row])).number(figures.calls[row]);
    out.number(amount_of(figures.self.at(row, kElapsed)));
    out.number(amount_of(figures.total.at(row, kElapsed)));
  }
  records_.write(kProcess, out);
}

void MergedWriter::add(const Warning& warning) {
  records_.write(kWarning, Fields().number(static_cast<unsigned>(warning.kind)).text(warning.text));
}

void MergedWriter::finish(const profile::Interner& names, const MergedTree& tree) {
  write_names(records_, names);
  write_tree(records_, tree);
  records_.finish();
}

MergedReader::MergedReader(const std::filesystem::path& file, profile::Interner& names)
    : records_(file) {
  Content content(records_, tree_);
  ids_ = content.add_to(names);
  rest_ = content.left_over();
}

void MergedReader::read_rest(const std::function<void(MergedProcess)>& use_process,
                             const std::function<void(Warning)>& use_warning) {
  records_.rewind();
  ProcessReader processes;
  for (std::size_t left = rest_; left > 0;) {
    records_.require(records_.next());
    if (records_.kind() == kWarning || records_.kind() == kProcess) --left;
    if (records_.kind() == kWarning) use_warning(take_warning(records_));
    if (records_.kind() == kProcessMetrics) processes.take_metrics(records_);
    if (records_.kind() != kProcess) continue;
    MergedProcess merged = processes.take(records_);
    records_.require(is_within(merged.figures, ids_));  // the file may have changed since
    ids_.apply_to(merged.figures);
    use_process(std::move(merged));
  }
}

}  // namespace arcprof::analysis
