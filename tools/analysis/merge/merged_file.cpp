#include "tools/analysis/merge/merged_file.h"

#include <algorithm>
#include <set>

#include "tools/analysis/merge/merged_fields.h"
#include "tools/analysis/merge/merged_latency.h"
#include "tools/analysis/merge/merged_locks.h"

namespace arcprof::analysis {
namespace {

using profile::Warning;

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
  kProcessMetrics,
  kLibraryCalls,
  kLockUser = 20,
  kLatency = 32
};

constexpr std::size_t kMostInlinedFrames = 4 << 10;
constexpr std::size_t kValuesInRecord = 64 << 10;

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
    out.number(amount_of(call.slowest_ns)).number(amount_of(call.slowest_at_ns));
    records.write(kCall, out);
    if (call.library_calls != 0) records.write(kLibraryCalls, Fields().number(call.library_calls));
  }
  for (const profile::Latency& latency : tree.latencies)
    records.write(kLatency, latency_fields(latency));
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
      case kLockUser:
        return processes_.take_lock(in_);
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
      case kLibraryCalls:
        return take_library_calls();
      case kLatency:
        return tree_.latencies.push_back(
            take_latency(in_, tree_.threads.size(), functions_.size()));
      default:  // a later release's
        return;
    }
  }

  void check_process() {
    ++left_over_;
    MergedProcess merged = processes_.take_process(in_);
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

  void take_library_calls() {
    in_.require(!tree_.calls.empty() && !tree_.calls.back().count);
    take(in_, tree_.calls.back().library_calls);
    count(calls_, tree_.calls.back().library_calls);
  }

  void take_call() {
    Call call{take_id_or_none<NodeId>(in_, tree_.nodes.size()),
              take_id<NodeId>(in_, tree_.nodes.size()),
              take_id_or_none<LocationId>(in_, locations_.size()), std::nullopt};
    if (const std::uint64_t count_plus_one = in_.number(kMostEvents + 1); count_plus_one != 0)
      call.count = count_plus_one - 1;
    call.weight_ns = take_amount(in_);
    call.slowest_ns = take_amount(in_);
    // Untimed calls share their time among sites by their number, so one may outlast its site's.
    if (tree_.nodes[call.callee].longest_untimed_ns == 0)
      call.slowest_ns = std::min(call.slowest_ns, call.weight_ns);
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
  records_.write(kProcessMetrics, metric_fields(process));
  for (const Fields& user : lock_fields(process.process.locks)) records_.write(kLockUser, user);
  records_.write(kProcess, process_fields(process));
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
    if (records_.kind() == kLockUser) processes.take_lock(records_);
    if (records_.kind() != kProcess) continue;
    MergedProcess merged = processes.take_process(records_);
    records_.require(is_within(merged.figures, ids_));  // the file may have changed since
    ids_.apply_to(merged.figures);
    use_process(std::move(merged));
  }
}

}  // namespace arcprof::analysis
