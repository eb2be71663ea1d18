// The summary by object, with advice on those that hide their time from the counts.
#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "tools/analysis/object_summary.h"
#include "tools/formats/report_sections.h"
#include "tools/formats/table.h"
#include "tools/formats/text.h"

namespace arcprof::formats {
namespace {

using analysis::ObjectSummary;

constexpr double kHotPercent = 10;

bool is_system_library(const std::string& path) {
  constexpr std::array<std::string_view, 13> kPrefixes{
      "libc.so",    "libm.so",      "libmvec.so", "libpthread.so", "libdl.so",
      "librt.so",   "libstdc++.so", "libc++.so",  "libc++abi.so",  "libgcc_s.so",
      "linux-vdso", "[vdso]",       "ld-linux"};
  const std::string name = analysis::base_name(path);
  return std::ranges::any_of(kPrefixes, [&](auto prefix) { return name.starts_with(prefix); });
}

std::string hint(const Results& results, const Names& names, const ObjectSummary& summary,
                 const std::string& name) {
  const double share = percent(summary.running_ns, results.graph.running_ns);
  if (summary.object == kNone || share < kHotPercent) return "";
  const profile::Object& object = results.profile.objects[summary.object];
  if (object.instrumented) return "";
  if (!is_system_library(object.path)) {
    return fmt::format(
        "Hint: {} takes {:.0f}% and is not instrumented. To count its calls, rebuild it with\n"
        "      the flag that `arcprof flags` prints.\n",
        name, share);
  }
  if (summary.main_caller == kNone) return "";
  return fmt::format("Hint: the system's {} takes {:.0f}%. Its heaviest caller is\n      {}.\n",
                     name, share, names[summary.main_caller].name);
}

}  // namespace

std::string objects_report(const Results& results, const Names& names) {
  const analysis::CallGraph& graph = results.graph;
  const std::vector<std::string> objects = analysis::name_objects(results.profile);
  const Seconds seconds(graph.running_ns);
  Table table({{"%", "time"},
               {"running", "seconds"},
               {"", "waiting"},
               {"", "calls"},
               {"from other", "objects"},
               {"", "functions"},
               {"", "object", Table::Align::kLeft}});
  std::string hints;
  for (const ObjectSummary& summary : analysis::summarize_objects(results.profile, graph)) {
    const std::string name =
        summary.object == kNone ? "[no object]" : printable(objects[summary.object]);
    table.add({fmt::format("{:.2f}", percent(summary.running_ns, graph.running_ns)),
               seconds(summary.running_ns), summary.wait_ns > 0 ? duration(summary.wait_ns) : "",
               summary.calls ? std::to_string(*summary.calls) : "?",
               summary.calls ? std::to_string(summary.calls_in) : "?",
               std::to_string(summary.functions), name});
    hints += hint(results, names, summary, name);
  }
  return "Objects:\n\n" + table.text() + (hints.empty() ? "" : "\n" + hints);
}

}  // namespace arcprof::formats
