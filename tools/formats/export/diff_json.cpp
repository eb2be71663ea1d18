#include "tools/formats/export/diff_json.h"

#include <fmt/format.h>

#include "tools/formats/common/text.h"
#include "tools/support/json_value.h"

namespace arcprof::formats {
namespace {

using analysis::Regression;
using analysis::RunFigures;
using analysis::Spread;

Json range(const Spread& spread) { return {whole_ns(spread.least), whole_ns(spread.most)}; }

Json figures_entry(const std::optional<RunFigures>& figures) {
  if (!figures) return {};
  return {{"calls", figures->calls ? Json(whole_ns(figures->calls->median)) : Json()},
          {"self_ns", whole_ns(figures->self_ns.median)},
          {"total_ns", whole_ns(figures->total_ns.median)},
          {"running_ns", whole_ns(figures->total_running_ns.median)},
          {"estimated", figures->estimated},
          {"range",
           {{"calls", figures->calls ? range(*figures->calls) : Json()},
            {"self_ns", range(figures->self_ns)},
            {"total_ns", range(figures->total_ns)},
            {"running_ns", range(figures->total_running_ns)}}}};
}

Json side_entry(const analysis::ComparedSide& side) {
  return {{"path", side.path},
          {"runs", side.runs},
          {"commands", side.commands},
          {"whole", figures_entry(side.whole)}};
}

Json function_entry(const analysis::ComparedFunction& function, std::size_t id) {
  return {{"id", id},
          {"name", function.full_name},
          {"symbol", function.symbol},
          {"object", function.object},
          {"file", function.file.empty() ? Json() : Json(function.file)},
          {"status", !function.before ? "new"
                     : function.after ? "matched"
                                      : "vanished"},
          {"old", figures_entry(function.before)},
          {"new", figures_entry(function.after)}};
}

Json change_entries(const std::vector<Regression>& changes) {
  Json entries = Json::array();
  for (const Regression& change : changes) {
    entries.push_back({{"function", change.function != kNone ? Json(change.function) : Json()},
                       {"figure", change.figure == Regression::Of::kTotalTime     ? "total_ns"
                                  : change.figure == Regression::Of::kRunningTime ? "running_ns"
                                                                                  : "calls"},
                       {"old", whole_ns(change.before.median)},
                       {"new", whole_ns(change.after.median)}});
  }
  return entries;
}

Json gate_entry(const analysis::Verdict& verdict) {
  return {{"gate", verdict.gate == analysis::Verdict::Gate::kCalls ? "calls" : "time"},
          {"percent", verdict.percent},
          {"passed", verdict.passed()},
          {"obstacles", verdict.obstacles},
          {"regressions", change_entries(verdict.regressions)},
          {"undecided", change_entries(verdict.undecided)}};
}

}  // namespace

std::string diff_json(const analysis::Comparison& comparison,
                      const std::vector<analysis::Verdict>& verdicts) {
  std::vector<std::string> functions;
  functions.reserve(comparison.functions.size());
  for (const analysis::ComparedFunction& function : comparison.functions)
    functions.push_back(dump(function_entry(function, functions.size())));
  Json gates = Json::array();
  for (const analysis::Verdict& verdict : verdicts) gates.push_back(gate_entry(verdict));
  std::vector<std::string> warnings = comparison.warnings;
  warnings.insert(warnings.end(), comparison.obstacles.begin(), comparison.obstacles.end());
  return fmt::format(
      R"({{"schema": 1,
 "old": {},
 "new": {},
 "functions": [
  {}],
 "gates": {},
 "warnings": {}}}
)",
      dump(side_entry(comparison.before)), dump(side_entry(comparison.after)),
      fmt::join(functions, ",\n  "), dump(gates), dump(warnings));
}

}  // namespace arcprof::formats
