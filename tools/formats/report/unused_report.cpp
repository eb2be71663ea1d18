// The instrumented functions that never ran.
#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "tools/analysis/views/unused.h"
#include "tools/formats/common/text.h"
#include "tools/formats/report/report_rows.h"
#include "tools/formats/report/report_sections.h"
#include "tools/support/table.h"

namespace arcprof::formats {
namespace {

std::string list_unused(const profile::Profile& profile, std::vector<profile::Function> functions,
                        const ReportOptions& options) {
  profile::Profile named;
  named.objects = profile.objects;
  analysis::CallGraph graph;
  for (profile::Function& function : functions)
    graph.vertices.emplace_back().function = named.functions.add(std::move(function));
  const Names names = analysis::name_functions(named, graph, options.names);

  Table table({{"", "object", kLeft, 1}, {"", "line", kLeft, 2}, {"", "name", kLeft}});
  for (std::size_t id = 0; id < std::min(names.size(), options.top); ++id) {
    const profile::Function& function = named.functions[id];
    const std::string line = function.line != 0 ? fmt::format(":{}", function.line) : "";
    table.add({printable(names[id].object), printable(analysis::base_name(function.file)) + line,
               printable(names[id].name)});
  }
  return "\n" + table.text(options.terminal) + left_out(names.size(), options.top, "function");
}

}  // namespace

std::string unused_report(const Results& results, const Names& /*names*/,
                          const ReportOptions& options) {
  const Terminal& terminal = options.terminal;
  analysis::Unused unused = analysis::find_unused(results.profile);
  std::vector<profile::Function> never;
  std::vector<profile::Function> inlined;
  for (profile::Function& function : unused.functions)
    (std::exchange(function.inlined, false) ? inlined : never).push_back(std::move(function));

  std::string text;
  for (const std::string& gap : unused.gaps)
    text += terminal.paragraph(printable(gap), "Left out: ", Style::kWarm);
  const bool is_narrowed =
      !results.filtered.notes.empty() ||
      std::ranges::any_of(results.profile.processes, &profile::Process::windowed);
  text += terminal.paragraph(
      fmt::format("{} of {}{}", never.size(),
                  count_of(unused.instrumented, "instrumented function", "instrumented functions"),
                  is_narrowed ? ", in the whole run, whatever was filtered, stopped or reset" : ""),
      "Never ran: ");
  if (!never.empty()) text += list_unused(results.profile, std::move(never), options);
  if (inlined.empty()) return text;
  text += "\n" + terminal.paragraph(
                     fmt::format("{} more, whose code may have run where it was inlined. Build "
                                 "with -fno-inline and without -flto to be sure.",
                                 inlined.size()),
                     "Never called: ");
  return text + list_unused(results.profile, std::move(inlined), options);
}

}  // namespace arcprof::formats
