#include "tools/analysis/diff/compare.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <functional>

namespace arcprof::analysis {
namespace {

using Part = BuildRuns::Part;
using Run = BuildRuns::Run;

constexpr std::size_t kRunsToJudgeTime = 3;

Spread spread_of(const BuildRuns& side, const std::function<double(const Run&)>& figure) {
  Spread sum;
  for (const auto& [line, command] : side.commands) {
    std::vector<double> values;
    values.reserve(command.runs.size());
    for (const Run& run : command.runs) values.push_back(figure(run));
    std::ranges::sort(values);
    sum.least += values.front();
    sum.median += (values[values.size() / 2] + values[(values.size() - 1) / 2]) / 2;
    sum.most += values.back();
  }
  return sum;
}

// `parts` gives the sums of one run that make up the figures.
RunFigures figures_of(const BuildRuns& side, const profile::Metrics& metrics, bool counted,
                      const std::function<std::vector<const Part*>(const Run&)>& parts) {
  RunFigures figures{.self = {}, .total = {}, .counted = counted};
  for (const profile::Metric& metric : metrics) {
    const MetricId id = side.metrics.find(metric.name);
    const auto spread = [&](Values Part::* values) {
      return spread_of(side, [&](const Run& run) {
        double value = 0;
        for (const Part* part : parts(run)) {
          value += (part->*values)[id];
          figures.estimated |= part->self_estimated || part->total_estimated;
        }
        return value;
      });
    };
    const bool is_standard = id < profile::kStandardMetrics;
    const bool is_needed = !is_standard || !metric.internal;
    figures.self.push_back(is_needed ? spread(&Part::self) : Spread());
    figures.total.push_back(is_needed ? spread(&Part::total) : Spread());
    figures.own.push_back(is_standard ? Spread() : spread(&Part::own));
  }
  return figures;
}

bool is_counted(const BuildRuns& side, const std::vector<Id>& functions) {
  return std::ranges::any_of(functions, [&](Id id) { return side.functions[id].instrumented; });
}

std::optional<RunFigures> figures_of(const BuildRuns& side, const profile::Metrics& metrics,
                                     const std::vector<Id>& functions) {
  if (functions.empty()) return std::nullopt;
  RunFigures figures = figures_of(side, metrics, is_counted(side, functions), [&](const Run& run) {
    std::vector<const Part*> parts;
    for (const Id id : functions) {
      if (id < run.of_function.size()) parts.push_back(&run.of_function[id]);
    }
    return parts;
  });
  for (const Id id : functions) {
    for (auto [site, end] = side.sites.equal_range(FunctionId(id)); site != end; ++site) {
      Site& copy = figures.sites.emplace_back(Site{kNone, site->second.line});
      for (const MetricId metric : site->second.values.metrics())
        copy.values.add(metrics.find(side.metrics[metric].name), site->second.values[metric]);
    }
  }
  return figures;
}

ComparedSide describe(const BuildRuns& side, const profile::Metrics& metrics) {
  ComparedSide described;
  described.path = side.path;
  described.compilers = fmt::format("{}", fmt::join(side.compilers, " and "));
  described.runs = ~std::size_t{0};
  for (const auto& [line, command] : side.commands) {
    described.runs = std::min(described.runs, command.runs.size());
    described.commands.push_back(line);
  }
  for (const auto& [metric, runs] : side.runs_with) {
    if (runs == side.runs) described.metrics.insert(side.metrics[metric].name);
  }
  described.whole = figures_of(side, metrics, /*counted=*/true,
                               [](const Run& run) { return std::vector{&run.whole}; });
  described.sample_interval_ns = side.samples > 0 ? side.running_ns / side.samples : 0;
  return described;
}

// A side's only program is the other side's, whatever it is called.
std::vector<BuiltFunction> functions_to_match(const BuildRuns& side, const BuildRuns& other) {
  std::vector<BuiltFunction> functions = side.functions;
  if (side.programs.size() != 1 || other.programs.size() != 1) return functions;
  for (BuiltFunction& function : functions) {
    if (side.programs.contains(function.object)) function.object.clear();
  }
  return functions;
}

class Comparer {
 public:
  Comparer(const BuildRuns& before, const BuildRuns& after) : before_(before), after_(after) {}

  Comparison run(NameLength length, std::string_view metric) && {
    choose_metrics(metric);
    result_.filtered = after_.filtered;
    result_.before = describe(before_, result_.metrics);
    result_.after = describe(after_, result_.metrics);
    choose_shown_metrics();
    add_functions();
    name_functions(length);
    add_frames(before_, &Match::before, result_.before);
    add_frames(after_, &Match::after, result_.after);
    check_side(before_, result_.before);
    check_side(after_, result_.after);
    check_processes();
    check_code();
    check_settings();
    return std::move(result_);
  }

 private:
  [[nodiscard]] const BuiltFunction& latest(const Match& match) const {
    return match.after.empty() ? before_.functions[match.before[0]]
                               : after_.functions[match.after[0]];
  }

  void choose_metrics(std::string_view compared) {
    result_.metrics = before_.metrics;
    result_.metrics.declare_all(after_.metrics);
    result_.metric = result_.metrics.find(compared);
  }

  void choose_shown_metrics() {
    for (const MetricId id : result_.metrics.ids()) {
      const std::string& name = result_.metrics[id].name;
      if (result_.before.metrics.contains(name) && result_.after.metrics.contains(name))
        result_.shown.push_back(id);
    }
  }

  void add_functions() {
    std::vector<std::pair<ComparedFunction, Match>> rows;
    for (Match& match : match_functions(functions_to_match(before_, after_),
                                        functions_to_match(after_, before_))) {
      const BuiltFunction& built = latest(match);
      ComparedFunction function{"",
                                built.symbol,
                                base_name(built.object_path),
                                built.file,
                                figures_of(before_, result_.metrics, match.before),
                                figures_of(after_, result_.metrics, match.after),
                                built.name};
      rows.emplace_back(std::move(function), std::move(match));
    }
    const auto self = [&](const std::optional<RunFigures>& figures) {
      return figures ? figures->self[result_.metric].median : 0;
    };
    std::ranges::sort(rows, {}, [&](const auto& row) {
      const ComparedFunction& function = row.first;
      return std::pair(-std::abs(self(function.after) - self(function.before)),
                       std::tie(function.symbol, function.object, function.file));
    });
    for (auto& [function, match] : rows) {
      result_.functions.push_back(std::move(function));
      matches_.push_back(std::move(match));
    }
  }

  // As the report would, if all of them were in one profile.
  void name_functions(NameLength length) {
    profile::Profile all;
    CallGraph graph;
    std::map<std::string, ObjectId> objects;
    for (const ComparedFunction& function : result_.functions) {
      const auto [object, fresh] = objects.try_emplace(function.object, all.objects.size());
      if (fresh) all.objects.push_back({function.object});
      graph.vertices.emplace_back().function = FunctionId(all.functions.size());
      all.functions.push_back({function.symbol, function.full_name, object->second, function.file});
    }
    std::vector<FunctionName> names = analysis::name_functions(all, graph, length);
    for (Id id = 0; id < names.size(); ++id) result_.functions[id].name = std::move(names[id].name);
  }

  void add_frames(const BuildRuns& side, std::vector<Id> Match::* functions,
                  ComparedSide& columns) {
    List<FunctionId, FunctionId> row_of(side.functions.size());
    for (const FunctionId row : result_.functions.ids()) {
      for (const Id id : matches_[row].*functions) row_of[id] = row;
    }
    Tree& frames = result_.frames;
    for (const auto& [line, command] : side.commands) {
      paths_.add(
          frames, command.frames,
          [&](const Node& node) { return std::pair(node.thread, row_of[node.function]); },
          1 / static_cast<double>(command.runs.size()));
    }
    frames.self.renumber(result_.metrics.declare_all(side.metrics));
    derive_totals(frames);
    columns.self = std::exchange(frames.self, {});
    columns.total = std::exchange(frames.total, {});
  }

  void check_side(const BuildRuns& side, const ComparedSide& described) {
    std::vector<std::string> warnings;
    warnings.reserve(side.warnings.size());
    for (const std::string& warning : side.warnings)
      warnings.push_back(fmt::format("In {}: {}", side.path, warning));
    for (std::string& warning : profile::first_few(std::move(warnings), "warnings are left out"))
      result_.warnings.push_back(std::move(warning));
    for (const std::string& flaw : side.flaws)
      result_.obstacles.push_back(fmt::format("{} {}. Record it again.", side.path, flaw));
    for (const auto& [line, command] : side.commands) {
      if (command.runs.size() != described.runs || described.runs >= kRunsToJudgeTime) continue;
      result_.time_obstacles.push_back(fmt::format(
          "{} has {} of `{}`, which shows no spread. Name a folder with {} or more runs of each "
          "command line; a merged file counts as one.",
          side.path, described.runs == 1 ? "one run" : "only two runs", line, kRunsToJudgeTime));
      break;
    }
  }

  // A lost file or a killed child would pass for an improvement.
  void check_processes() {
    const double before = spread_of(before_, &Run::processes).least;
    const double after = spread_of(after_, &Run::processes).least;
    if (before != after) {
      result_.obstacles.push_back(
          fmt::format("The number of processes in a run is {} in {}, but {} in {}. A merged file "
                      "counts as one run. If the change is meant, record a new baseline.",
                      before, before_.path, after, after_.path));
    } else if (spread_of(before_, &Run::unfinished).most !=
               spread_of(after_, &Run::unfinished).most) {
      result_.obstacles.emplace_back(
          "Some processes ended normally on one side, but not on the other. Record it again.");
    }
  }

  // So would code that has lost its hooks.
  void check_code() {
    std::map<std::string, bool> still_counted;  // by object
    bool only_before = false;
    bool only_after = false;
    bool shared = false;
    for (const Match& match : matches_) {
      const bool before = is_counted(before_, match.before);
      const bool after = is_counted(after_, match.after);
      if (before) still_counted[before_.functions[match.before[0]].object] |= after;
      if (latest(match).symbol == "main") continue;
      shared |= before && after;
      only_before |= before && !after;
      only_after |= after && !before;
    }
    if (only_before && only_after && !shared) {
      result_.obstacles.push_back(fmt::format(
          "{} and {} have no counted function in common, main aside, so they seem to be different "
          "programs.",
          before_.path, after_.path));
      return;
    }
    for (const auto& [object, counted] : still_counted) {
      if (counted) continue;
      result_.obstacles.push_back(fmt::format(
          "No function of {} is counted in {}. Build it with the plugin, or if the change is "
          "meant, record a new baseline.",
          object, after_.path));
    }
  }

  void check_settings() {
    if (before_.windowed != after_.windowed) {
      result_.obstacles.emplace_back(
          "One side was stopped or reset, and the other recorded whole runs. Record them alike.");
    }
    if (before_.modes != after_.modes) {
      result_.time_obstacles.emplace_back(
          "The sides were recorded with different values of ARCPROF_MODE. Record them alike.");
    }
    if (before_.hosts != after_.hosts && std::min(result_.before.runs, result_.after.runs) > 1)
      result_.warnings.emplace_back("The sides ran on different hosts, whose speeds may differ.");
    if (before_.compilers != after_.compilers && !before_.compilers.empty() &&
        !after_.compilers.empty()) {
      result_.warnings.push_back(fmt::format(
          "The sides were built by different compilers, {} against {}. That alone changes what is "
          "inlined, and so counts and times.",
          result_.before.compilers, result_.after.compilers));
    }
    const auto arguments = [](const ComparedSide& side) {
      std::multiset<std::string> all;
      for (const std::string& line : side.commands)
        all.insert(line.substr(std::min(line.find(' '), line.size())));
      return all;
    };
    if (arguments(result_.before) != arguments(result_.after))
      result_.warnings.emplace_back("The sides ran with different arguments.");
  }

  const BuildRuns& before_;
  const BuildRuns& after_;
  Comparison result_;
  std::vector<Match> matches_;  // indexed like Comparison::functions
  PathMerger paths_;
};

}  // namespace

Comparison compare(const BuildRuns& before, const BuildRuns& after, NameLength length,
                   std::string_view metric) {
  return Comparer(before, after).run(length, metric);
}

}  // namespace arcprof::analysis
