#include "tools/analysis/diff/compare.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <functional>

#include "tools/profile/model/work_metrics.h"

namespace arcprof::analysis {
namespace {

using Part = BuildRuns::Part;
using Run = BuildRuns::Run;

constexpr std::size_t kRunsToJudgeTime = 3;

// `parts` gives the sums of one run that make up the figures.
RunFigures figures_of(const BuildRuns& side, const profile::Metrics& metrics, bool counted,
                      const std::function<std::vector<const Part*>(const Run&)>& parts) {
  RunFigures figures{.self = {}, .total = {}, .counted = counted};
  for (const profile::Metric& metric : metrics) {
    const MetricId id = side.metrics.find(metric.name);
    const auto spread = [&](Values Part::* values) {
      return side.spread_of([&](const Run& run) {
        double value = 0;
        for (const Part* part : parts(run)) {
          value += (part->*values)[id];
          figures.estimated |= part->self_estimated || part->total_estimated;
        }
        return value;
      });
    };
    const bool is_standard = id < profile::kStandardMetrics;
    const bool is_needed = is_standard ? !metric.internal : !profile::is_line_fact(metric.name);
    figures.self.push_back(is_needed ? spread(&Part::self) : Spread());
    figures.total.push_back(is_needed ? spread(&Part::total) : Spread());
    figures.own.push_back(is_standard || !is_needed ? Spread() : spread(&Part::own));
  }
  figures.library_calls = side.spread_of([&](const Run& run) {
    double calls = 0;
    for (const Part* part : parts(run)) calls += static_cast<double>(part->library_calls);
    return calls;
  });
  const auto error = [&](double Sum::* bar) {
    const auto of_run = [&](const Run& run) {
      double combined = 0;
      for (const Part* part : parts(run)) combined = std::hypot(combined, part->*bar);
      return combined;
    };
    return side.spread_of(of_run).median;
  };
  figures.self_error_ns = error(&Sum::self_error_ns);
  figures.total_error_ns = error(&Sum::total_error_ns);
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
  // Percentiles do not add up, over functions or over commands.
  const bool is_single = functions.size() == 1 && side.commands.size() == 1;
  for (std::size_t index = 0; is_single && index < kPercentiles.size(); ++index) {
    const Spread spread = side.spread_of([&](const Run& run) {
      return functions[0] < run.of_function.size()
                 ? run.of_function[functions[0]].percentiles[index]
                 : 0;
    });
    if (spread.least > 0) figures.percentiles[index] = spread;
  }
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
  for (const profile::Metric& metric : side.metrics) {
    if (side.all_have(metric.name)) described.metrics.insert(metric.name);
  }
  described.whole = figures_of(side, metrics, /*counted=*/true,
                               [](const Run& run) { return std::vector{&run.whole}; });
  described.sample_interval_ns = side.samples > 0 ? side.running_ns / side.samples : 0;
  return described;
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
    add_contexts(before_, &Match::before, result_.before);
    add_contexts(after_, &Match::after, result_.after);
    add_warnings();
    check_side(before_, result_.before);
    if (after_.path != before_.path) check_side(after_, result_.after);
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
    for (Match& match : match_sides(before_, after_)) {
      const BuiltFunction& built = latest(match);
      ComparedFunction function{"",
                                built.symbol,
                                base_name(built.object_path),
                                built.file,
                                figures_of(before_, result_.metrics, match.before),
                                figures_of(after_, result_.metrics, match.after),
                                {},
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

  void name_functions(NameLength length) {
    std::vector<BuiltFunction> built;
    built.reserve(matches_.size());
    for (const Match& match : matches_) built.push_back(latest(match));
    std::vector<std::string> names = name_built_functions(built, length);
    for (Id id = 0; id < names.size(); ++id) result_.functions[id].name = std::move(names[id]);
  }

  void add_contexts(const BuildRuns& side, std::vector<Id> Match::* functions,
                    ComparedSide& columns) {
    List<FunctionId, FunctionId> row_of(side.functions.size());
    for (const FunctionId row : result_.functions.ids()) {
      for (const Id id : matches_[row].*functions) row_of[id] = row;
    }
    for (const auto& [arc, calls] : side.arcs)
      result_.functions[row_of[arc.second]].added_calls[row_of[arc.first]] +=
          &side == &after_ ? calls : -calls;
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

  void add_warnings() {
    const auto says = [](const BuildRuns& side, const std::string& warning) {
      return std::ranges::count(side.warnings, warning) != 0;
    };
    std::vector<std::string> shared;
    for (const std::string& warning : before_.warnings) {
      if (says(after_, warning)) shared.push_back("On both sides: " + warning);
    }
    result_.warnings = profile::first_few(std::move(shared), "warnings of both sides are left out");
    for (const BuildRuns* side : {&before_, &after_}) {
      std::vector<std::string> own;
      for (const std::string& warning : side->warnings) {
        if (!says(before_, warning) || !says(after_, warning))
          own.push_back(fmt::format("In {}: {}", side->path, warning));
      }
      const std::string rest = fmt::format("warnings of {} are left out", side->path);
      for (std::string& warning : profile::first_few(std::move(own), rest.c_str()))
        result_.warnings.push_back(std::move(warning));
    }
  }

  void check_side(const BuildRuns& side, const ComparedSide& described) {
    for (const std::string& flaw : side.flaws)
      result_.obstacles.push_back(fmt::format("{} {}. Record it again.", side.path, flaw));
    check_repeats(described);
    for (const auto& [line, command] : side.commands) {
      if (command.runs.size() != described.runs || described.runs >= kRunsToJudgeTime) continue;
      result_.time_obstacles.push_back(fmt::format(
          "{} has {} of `{}`, which shows no spread. Name a folder with {} or more runs of each "
          "command line; a merged file counts as one.",
          side.path, described.runs == 1 ? "one run" : "only two runs", line, kRunsToJudgeTime));
      break;
    }
  }

  // A run of another build, left in the folder, would hide a growth in its spread.
  void check_repeats(const ComparedSide& side) {
    for (const auto& [name, factor] : {std::pair(profile::kWork, 1.01), {"calls", 1.5}}) {
      if (!side.metrics.contains(std::string(name))) continue;
      const Spread& whole = side.whole.total[result_.metrics.find(name)];
      if (whole.most <= factor * whole.least) continue;
      result_.warnings.push_back(fmt::format(
          "The runs in {} differ in their {}, from {:.0f} to {:.0f}, and a gate sees only a growth "
          "beyond that. Remove any runs of another build, or make the program do the same each "
          "time.",
          side.path, name, whole.least, whole.most));
      return;
    }
  }

  // A lost file or a killed child would pass for an improvement.
  void check_processes() {
    const double before = before_.spread_of(&Run::processes).least;
    const double after = after_.spread_of(&Run::processes).least;
    if (before != after) {
      result_.obstacles.push_back(
          fmt::format("The number of processes in a run is {} in {}, but {} in {}. A merged file "
                      "counts as one run. If the change is meant, record a new baseline.",
                      before, before_.path, after, after_.path));
    } else if (before_.spread_of(&Run::unfinished).most !=
               after_.spread_of(&Run::unfinished).most) {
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
