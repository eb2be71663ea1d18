#include "tools/formats/report/findings.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <functional>
#include <map>
#include <optional>

#include "names/names.h"
#include "tools/analysis/views/find_function.h"
#include "tools/analysis/views/latency.h"
#include "tools/analysis/views/library_costs.h"
#include "tools/analysis/views/object_summary.h"
#include "tools/analysis/views/wait_kinds.h"
#include "tools/formats/common/text.h"
#include "tools/formats/report/report_rows.h"
#include "tools/profile/load/code_reader.h"
#include "tools/profile/model/heap_metrics.h"
#include "tools/profile/model/locks.h"
#include "tools/profile/model/work_metrics.h"
#include "tools/support/fit_names.h"

namespace arcprof::formats {
namespace {

constexpr std::size_t kMostFindings = 4;
constexpr std::size_t kNameInSentence = 48;
constexpr double kFindingPercent = 10;
// So many quick calls for each of so many of their caller's suggest a search that should be a
// look-up.
constexpr double kManyCalls = 100;
constexpr double kQuickCallNs = 100;
// A call is an outlier if it is this long, and so many times its function's median.
constexpr double kLeastOutlierNs = 1e6;
constexpr double kOutlierFactor = 100;
constexpr std::uint64_t kFewestCallsForOutlier = 100;

// What a profile may have besides times. Each gets a finding, since someone has asked to record it.
struct FurtherMetric {
  std::string_view name;
  const char* phrase;  // follows its sum
  const char* part;    // of the report that goes deeper; without one, the flat profile does
  double least = 1;
};

constexpr std::array<FurtherMetric, 4> kFurtherMetrics{{
    {profile::kAllocations, "allocations", "--heap"},
    {profile::kLeakedBytes, "is still allocated at the end", "--heap", 1e6},
    {profile::kLockBlame, "of waiting is due to the holders of locks", "--locks"},
    {profile::kWork, "instructions of work", nullptr},
}};

// What is left of a call without its idle time and preemption, which are not the function's doing.
double own_time(const profile::SlowCall& call) {
  double ns = 0;
  for (const profile::CallPart& part : call.parts)
    ns += part.running_ns + (part.wait_kind == profile::kIdle ? 0 : part.blocked_ns);
  return ns;
}

class FindingWriter {
 public:
  FindingWriter(const Results& results, const Names& names)
      : results_(results),
        graph_(results.graph),
        names_(names),
        measure_(results.chosen_or(kRunning)) {}

  std::vector<ReportFinding> write() && {
    if (measure_.whole > 0) {
      if (measure_.id == kRunning) add_repeated_calls();
      add_library_costs();
      add_plain_objects();
      add_hottest_function();
    }
    if (results_.chosen == kNone) add_stalls();
    std::vector<ReportFinding> findings;
    for (auto& [value, finding] : by_value_) {
      finding.is_minor = !findings.empty();
      findings.push_back(std::move(finding));
    }
    findings.resize(std::min(findings.size(), kMostFindings));
    if (results_.chosen == kNone) {
      add_slow_call(findings);
      add_further_metrics(findings);
    }
    return findings;
  }

 private:
  [[nodiscard]] std::string name(VertexId id) const {
    return fit_name(class_and_function(names_[id].name), kNameInSentence);
  }

  [[nodiscard]] std::string part(double value, bool estimated) const {
    return fmt::format("{}{:.0f}%{}", estimated && measure_.metric.sampled ? "~" : "",
                       measure_.share(value),
                       measure_.id == kRunning ? "" : " of the " + measure_.noun());
  }

  // As short as it can be and still name only that function.
  [[nodiscard]] std::string argument(VertexId id) const {
    const std::string& symbol = results_.function(id).symbol;
    const std::string bare = printable(names::bare_name(symbol));
    const std::string in_object = names_[id].name + "@" + names_[id].object;
    for (const std::string& each : {class_and_function(bare), bare, names_[id].name, in_object}) {
      if (analysis::find_functions(results_.profile, graph_, names_, each) == std::vector{id})
        return each;
    }
    return printable(symbol);
  }

  [[nodiscard]] std::vector<std::string> callers_command(VertexId id) const {
    // A second --focus would widen the user's own.
    if (!results_.filtered.filter.focus.empty() || results_.function(id).inlined)
      return {"report", "--bottom-up"};
    const std::string bare = printable(names::bare_name(results_.function(id).symbol));
    const bool is_plain = bare.find_first_of("\\.+*?()|[]{}^$<@") == std::string::npos;
    return {"report", "--bottom-up", "--focus", is_plain ? "^" + bare + "$" : names_[id].name};
  }

  [[nodiscard]] std::vector<std::string> lines_command(VertexId id) const {
    const profile::Function& function = results_.function(id);
    if (!function.instrumented || function.region || function.file.empty())
      return callers_command(id);
    return {"annotate", argument(id)};
  }

  void add(double value, ReportFinding finding) { by_value_.emplace(value, std::move(finding)); }

  void add_repeated_calls() {
    for (const analysis::Arc& arc : graph_.arcs) {
      const double ns = arc.total[kRunning];
      if (arc.caller == kNone || measure_.share(ns) < kFindingPercent) continue;
      const auto entries = static_cast<double>(graph_.vertices[arc.caller].calls);
      const auto calls = static_cast<double>(arc.calls.value_or(arc.library_calls));
      if (entries < kManyCalls || calls < kManyCalls * entries || ns > kQuickCallNs * calls)
        continue;
      add(ns, {fmt::format("{} is in {} and its callees. It is quick, but each call of {} calls it "
                           "{:.0f} times.",
                           part(ns, graph_.vertices[arc.callee].total_estimated), name(arc.callee),
                           name(arc.caller), calls / entries),
               lines_command(arc.caller)});
    }
  }

  void add_library_costs() {
    for (const analysis::LibraryCost& cost :
         analysis::find_library_costs(results_.profile, results_.tree, graph_, measure_.id,
                                      measure_.whole * kFindingPercent / 100)) {
      const bool has_main_cause = cost.cause.value > cost.value / 2;
      std::string sentence = fmt::format("{} is in {}{}.", part(cost.value, cost.estimated),
                                         cost.kind, blame(cost.cause, cost.value));
      if (cost.kind == analysis::kAllocator &&
          results_.profile.metrics.find(profile::kAllocations) == kNone) {
        sentence += " `arcprof record --heap` counts the allocations of each line.";
      }
      add(cost.value, {std::move(sentence), has_main_cause ? lines_command(cost.cause.vertex)
                                                           : callers_command(cost.entry)});
    }
  }

  [[nodiscard]] std::string blame(const analysis::Cause& cause, double all) const {
    if (cause.vertex == kNone) return "";
    if (cause.value > all / 2) return ", mostly under " + name(cause.vertex);
    return fmt::format(", of which {} causes the most, {:.0f}%", name(cause.vertex),
                       percent(cause.value, all));
  }

  void add_slow_call(std::vector<ReportFinding>& findings) const {
    double longest_ns = kLeastOutlierNs;
    std::optional<ReportFinding> finding;
    for (const auto& [id, latency] : analysis::summarize_latency(
             results_.profile, results_.tree, graph_, results_.filtered.threads)) {
      const std::optional<double> median_ns = latency.percentile(0.5);
      if (!median_ns || latency.lacks_tail_call || latency.calls < kFewestCallsForOutlier) continue;
      for (const profile::SlowCall& call : latency.slowest) {
        if (own_time(call) < std::max(longest_ns, kOutlierFactor * *median_ns)) continue;
        longest_ns = own_time(call);
        const std::string usual =
            latency.below_resolution
                ? "most are too short to time"
                : fmt::format("the median is {}{}", latency.is_sampled() ? "~" : "",
                              duration(*median_ns));
        finding = {
            fmt::format("A call of {} took {}{}; {}.", name(id),
                        call.is_lower_bound ? "at least " : "", duration(call.duration_ns), usual),
            {"latency", argument(id)}};
      }
    }
    if (finding) findings.push_back(std::move(*finding));
  }

  void add_further_metrics(std::vector<ReportFinding>& findings) const {
    for (const FurtherMetric& further : kFurtherMetrics) {
      const MetricId id = results_.profile.metrics.find(further.name);
      if (id == kNone || graph_.whole[id] < further.least) continue;
      const Measure measure = results_.measure(id);
      const analysis::Cause cause =
          analysis::find_cause(results_.profile, results_.tree, graph_, id);
      findings.push_back(
          {fmt::format("{} {}{}.", measure.brief(measure.whole), further.phrase,
                       blame(cause, measure.whole)),
           further.part != nullptr
               ? std::vector<std::string>{"report", further.part}
               : std::vector<std::string>{"report", "--flat", "--metric", measure.metric.name}});
    }
  }

  void add_plain_objects() {
    const profile::Profile& profile = results_.profile;
    const std::vector<std::string> objects = analysis::name_objects(profile);
    for (const analysis::ObjectSummary& summary :
         analysis::summarize_objects(profile, results_.tree, graph_, measure_.id)) {
      const double value = summary.self[measure_.id];
      if (summary.object == kNone || measure_.share(value) < kFindingPercent) continue;
      const profile::Object& object = profile.objects[summary.object];
      if (object.instrumented || summary.main_caller == kNone ||
          object.path == profile::kUnknownObject || profile::is_system_library(object.path)) {
        continue;
      }
      add(value,
          {fmt::format(
               "{} is in {}, whose heaviest caller is {}. To count its calls, rebuild it with the "
               "flag that this prints:",
               part(value, summary.self_estimated), printable(objects[summary.object]),
               name(summary.main_caller)),
           {"flags"},
           false});
    }
  }

  // Even a small one is where to start, if nothing else stands out.
  void add_hottest_function() {
    VertexId hottest = kNone;
    double most = 0;
    for (const VertexId id : graph_.vertices.ids()) {
      const double value = graph_.vertices[id].self[measure_.id];
      if (value <= most || !analysis::is_programs_own(results_.profile, results_.function(id)))
        continue;
      hottest = id;
      most = value;
    }
    if (hottest == kNone || (measure_.share(most) < kFindingPercent && !by_value_.empty())) return;
    if (measure_.id == kCalls) {
      add(most, {fmt::format("{} go to {}.", part(most, false), name(hottest)),
                 callers_command(hottest)});
      return;
    }
    add(most, {fmt::format("{} is in {} itself.",
                           part(most, graph_.vertices[hottest].self_estimated), name(hottest)),
               lines_command(hottest)});
  }

  // Code without the plugin's hooks does not tell what it waits for. There a pool of unused threads
  // shows as waiting in no function, or in one that each thread has entered just once.
  [[nodiscard]] bool may_be_idle(const analysis::Vertex& vertex) const {
    const std::size_t threads = results_.profile.threads.size();
    return results_.profile.functions[vertex.function].placeholder ||
           (threads > 1 && vertex.calls <= threads && stall_label(vertex.self).empty());
  }

  // Idle threads hold nothing up, and preemption is the machine's doing, so neither counts here.
  void add_stalls() {
    const auto stalled = [&](const analysis::Vertex& each) {
      return may_be_idle(each) ? 0 : analysis::stalled_time(each.self);
    };
    const auto longest = std::ranges::max_element(graph_.vertices, {}, stalled);
    const double ns = stalled(*longest);
    if (ns <= 0 || ns < measure_.whole * kFindingPercent / 100) return;
    const VertexId id(longest - graph_.vertices.begin());
    const bool lacks_holders =
        analysis::waiting_of(longest->self, analysis::WaitKind::kLock) > ns / 2 &&
        results_.profile.metrics.find(profile::kLockBlame) == kNone;
    const std::string label = stall_label(longest->self);
    std::vector<std::string> command = callers_command(id);
    command.insert(command.end(), {"--metric", stall_metric(results_)});
    add(ns, {fmt::format("{} is spent waiting in {}{}.{}", duration(ns), name(id),
                         label.empty() ? "" : " (" + label + ")",
                         lacks_holders ? " `arcprof record --locks` finds the holders." : ""),
             std::move(command)});
  }

  const Results& results_;
  const analysis::CallGraph& graph_;
  const Names& names_;
  Measure measure_;
  std::multimap<double, ReportFinding, std::greater<>> by_value_;
};

}  // namespace

std::vector<ReportFinding> find_findings(const Results& results, const Names& names) {
  return FindingWriter(results, names).write();
}

}  // namespace arcprof::formats
