#include "tools/formats/report/report.h"

#include <algorithm>

#include "tools/formats/common/text.h"
#include "tools/formats/report/report_sections.h"
#include "tools/profile/model/heap_metrics.h"

namespace arcprof::formats {
namespace {

constexpr std::size_t kFunctionsInOverview = 20;

std::string sections(const Results& results, const Names& names, const ReportOptions& options) {
  std::string text;
  const auto add = [&](bool chosen, auto section) {
    const std::string part = chosen ? section(results, names, options) : "";
    if (!part.empty()) text += "\n" + part;
  };
  add(options.heap, heap_report);
  if (names.empty()) {
    text += "\nNo function was recorded.\n";
  } else {
    add(options.objects, objects_report);
    add(options.ranks, ranks_report);
    add(options.threads, threads_report);
    add(options.flat, flat_profile);
    add(options.tree, tree_report);
  }
  // Even when it is empty, since programs that read the report look for it.
  add(options.graph, graph_report);
  return text;
}

// For someone who has asked for nothing in particular. What scrolls by is not read, so the answer
// stands at both ends.
std::string overview(const Results& results, const Names& names, ReportOptions options) {
  const Terminal& terminal = options.terminal;
  if (options.top == ReportOptions::kUnlimited) options.top = kFunctionsInOverview;
  const std::string answer = hottest(results, names, terminal);
  std::string text = heading(results, terminal) + answer + sections(results, names, options) + "\n";
  if (static_cast<std::size_t>(std::ranges::count(text, '\n')) > terminal.height) text += answer;
  const std::string cut = names.size() > options.top ? "--top N for more functions, " : "";
  const bool has_heap = results.profile.metrics.find(profile::kAllocations) != kNone;
  return text + terminal.paragraph(
                    (has_heap ? "--heap for who allocates, " : "") + cut +
                        "--tree for the call tree, --threads, --metric NAME, --focus RE, --hide "
                        "RE, or `arcprof annotate FUNCTION` for source lines",
                    "Next:     ");
}

}  // namespace

std::string report(const Results& results, const ReportOptions& options) {
  const Names names = printable_names(results, options.names);
  ReportOptions chosen = options;
  if (!options.objects && !options.flat && !options.graph && !options.tree && !options.threads &&
      !options.ranks && !options.heap) {
    chosen.objects = chosen.ranks = chosen.flat = chosen.graph = true;
    if (options.terminal.present() && !names.empty()) return overview(results, names, chosen);
  }
  std::string text = heading(results, options.terminal);
  const auto has_rank = [](const profile::Process& process) { return process.rank.has_value(); };
  if (options.ranks && std::ranges::none_of(results.profile.processes, has_rank)) {
    text += "\nNo process has a rank.\n";
  }
  return text + sections(results, names, chosen);
}

}  // namespace arcprof::formats
