#include "tools/formats/report/report.h"

#include <algorithm>

#include "tools/formats/common/text.h"
#include "tools/formats/report/report_sections.h"

namespace arcprof::formats {
namespace {

std::string sections(const Results& results, const Names& names, const ReportOptions& options) {
  std::string text;
  const auto add = [&](bool chosen, auto section) {
    const std::string part = chosen ? section(results, names, options) : "";
    if (!part.empty()) text += "\n" + part;
  };
  add(options.heap, heap_report);
  add(options.waits, waits_report);
  add(options.locks, locks_report);
  if (names.empty()) {
    text += "\nNo function was recorded.\n";
  } else {
    add(options.objects, objects_report);
    add(options.ranks, ranks_report);
    add(options.threads, threads_report);
    add(options.threads, thread_spread_report);
    add(options.flat, flat_profile);
    add(options.tree, tree_report);
    add(options.bottom_up, bottom_up_report);
  }
  add(options.unused, unused_report);
  // Even when it is empty, since programs that read the report look for it.
  add(options.graph, graph_report);
  return text;
}

}  // namespace

std::string report(const Results& results, const ReportOptions& options) {
  const Names names = printable_names(results, options.names);
  ReportOptions chosen = options;
  if (!options.objects && !options.flat && !options.graph && !options.tree && !options.threads &&
      !options.summary && !options.bottom_up && !options.ranks && !options.heap && !options.waits &&
      !options.locks && !options.unused) {
    chosen.summary = options.terminal.present();
    chosen.objects = chosen.ranks = chosen.flat = chosen.graph = !chosen.summary;
  }
  std::string text = heading(results, options.terminal, /*brief=*/chosen.summary);
  if (chosen.summary && !names.empty()) {
    text += "\n";
    text += summary_report(results, names, options, std::ranges::count(text, '\n'));
  }
  const auto has_rank = [](const profile::Process& process) { return process.rank.has_value(); };
  if (options.ranks && std::ranges::none_of(results.profile.processes, has_rank)) {
    text += "\nNo process has a rank.\n";
  }
  return text + sections(results, names, chosen);
}

}  // namespace arcprof::formats
