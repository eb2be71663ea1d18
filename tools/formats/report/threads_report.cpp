// The summary by thread.
#include <fmt/core.h>

#include "tools/formats/common/text.h"
#include "tools/formats/report/report_rows.h"
#include "tools/formats/report/report_sections.h"
#include "tools/support/table.h"

namespace arcprof::formats {
namespace {

// For each thread, the function that has most of the metric in itself.
List<ThreadId, VertexId> find_hottest(const Results& results, MetricId metric) {
  const auto& nodes = results.tree.nodes;
  List<ThreadId, VertexId> hottest(results.profile.threads.size());
  List<ThreadId, double> most(hottest.size(), -1);
  for (const analysis::Sum& sum : analysis::sum_by(
           results.tree,
           [&](NodeId id) { return profile::key_of(nodes[id].thread, nodes[id].function); },
           analysis::Totals::kNotNeeded)) {
    const analysis::Node& node = nodes[sum.first];
    if (sum.self[metric] <= most[node.thread]) continue;
    most[node.thread] = sum.self[metric];
    hottest[node.thread] = results.graph.vertex_of[node.function];
  }
  return hottest;
}

}  // namespace

std::string threads_report(const Results& results, const Names& names,
                           const ReportOptions& options) {
  const profile::Profile& profile = results.profile;
  const Measure measure = results.chosen_or(kRunning);
  const auto thread_of = [&](NodeId id) { return results.tree.nodes[id].thread; };
  const std::vector<analysis::Sum> sums = analysis::sum_by(results.tree, thread_of);
  const List<ThreadId, VertexId> hottest = find_hottest(results, measure.id);
  std::vector<RowFigures> rows;
  rows.reserve(sums.size());
  for (const analysis::Sum& sum : sums) {
    rows.emplace_back(rows.size(), sum, profile.threads[thread_of(sum.first)].name, measure.id,
                      results.chosen_or(kElapsed).id);
  }

  Table table({{"%", measure.metric.is_time() ? "time" : "all"},
               {measure.metric.is_time() ? measure.metric.name : "", measure.unit()},
               {"", "waiting", kRight, options.sort == SortKey::kWait ? 0 : 1},
               {"", "calls", kRight, options.sort == SortKey::kCallCount ? 0 : 2},
               {"", "rank"},
               {"", "pid", kRight, 3},
               {"", "program", kLeft, 4},
               {"", "tid"},
               {"", "threads"},
               {"", "thread", kLeft},
               {"", "hottest function", kLeft}});
  const bool several = profile.processes.size() > 1;
  const std::vector<Id> ids = rank(std::move(rows), options.sort, options.top);
  Marks marks;
  bool pooled = false;
  for (const Id id : ids) {
    const analysis::Sum& sum = sums[id];
    const profile::Thread& thread = profile.threads[thread_of(sum.first)];
    const profile::Process& process = profile.processes[thread.process];
    const double share = measure.share(sum.self[measure.id]);
    const bool merged = thread.merged;
    pooled = pooled || thread.pooled > 1;
    table.add({fmt::format("{:.2f}", share), measure.plain(sum.self[measure.id]),
               waiting(sum.self[kWaiting]), marks.calls(sum),
               process.rank && !merged ? std::to_string(*process.rank) : "",
               several && !merged ? std::to_string(process.pid) : "",
               several ? printable(analysis::base_name(process.program)) : "",
               merged ? "" : std::to_string(thread.tid),
               thread.pooled > 1 ? std::to_string(thread.pooled) : "", printable(thread.name),
               names[hottest[thread_of(sum.first)]].qualified},
              heat(share));
  }

  const Terminal& terminal = options.terminal;
  std::string text = marks.title("Threads:", terminal) + table.text(terminal);
  text += left_out(sums.size(), ids.size(), "row");
  if (pooled) {
    text += terminal.paragraph(
        "(threads: how many the row sums, whether merged by name or too short-lived to keep "
        "apart)");
  }
  return text;
}

}  // namespace arcprof::formats
