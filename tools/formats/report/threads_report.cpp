// The summary by thread.
#include <fmt/core.h>

#include "tools/analysis/views/thread_summary.h"
#include "tools/formats/common/text.h"
#include "tools/formats/report/report_rows.h"
#include "tools/formats/report/report_sections.h"
#include "tools/support/table.h"

namespace arcprof::formats {

std::string threads_report(const Results& results, const Names& names,
                           const ReportOptions& options) {
  const profile::Profile& profile = results.profile;
  const auto summaries = analysis::summarize_threads(results.tree, results.graph);
  std::vector<RowFigures> rows;
  for (Id id = 0; id < summaries.size(); ++id) {
    const analysis::ThreadSummary& each = summaries[id];
    rows.push_back({id, each.running_ns, each.running_ns + each.wait_ns, each.wait_ns, each.calls,
                    profile.threads[each.thread].name});
  }

  Table table({{"%", "time"},
               {"running", "seconds"},
               {"", "waiting", kRight, options.sort == SortKey::kWait ? 0 : 1},
               {"", "calls", kRight, options.sort == SortKey::kCalls ? 0 : 2},
               {"", "rank"},
               {"", "pid", kRight, 3},
               {"", "program", kLeft, 4},
               {"", "tid"},
               {"", "threads"},
               {"", "thread", kLeft},
               {"", "hottest function", kLeft}});
  const Seconds seconds(results.graph.running_ns);
  const bool several = profile.processes.size() > 1;
  const std::vector<Id> ids = rank(std::move(rows), options.sort, options.top);
  Marks marks;
  bool pooled = false;
  for (const Id id : ids) {
    const analysis::ThreadSummary& summary = summaries[id];
    const profile::Thread& thread = profile.threads[summary.thread];
    const profile::Process& process = profile.processes[thread.process];
    const double share = percent(summary.running_ns, results.graph.running_ns);
    const bool merged = thread.tid == 0;  // it sums the namesakes of many processes
    pooled = pooled || thread.pooled > 1;
    table.add(
        {fmt::format("{:.2f}", share), seconds(summary.running_ns), waiting(summary.wait_ns),
         marks.calls(summary.calls), process.rank && !merged ? std::to_string(*process.rank) : "",
         several && !merged ? std::to_string(process.pid) : "",
         several ? printable(analysis::base_name(process.program)) : "",
         merged ? "" : std::to_string(thread.tid),
         thread.pooled > 1 ? std::to_string(thread.pooled) : "", printable(thread.name),
         names[summary.hottest].qualified},
        heat(share));
  }

  const Terminal& terminal = options.terminal;
  std::string text = marks.title("Threads:", terminal) + table.text(terminal);
  if (ids.size() < summaries.size()) {
    text += fmt::format("({})\n", count_of(summaries.size() - ids.size(), "more row", "more rows"));
  }
  if (pooled) {
    text += terminal.paragraph(
        "(threads: how many the row sums, whether merged by name or too short-lived to keep "
        "apart)");
  }
  return text;
}

}  // namespace arcprof::formats
