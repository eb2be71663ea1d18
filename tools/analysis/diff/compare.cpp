#include "tools/analysis/diff/compare.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <functional>

#include "tools/profile/load/loader.h"

namespace arcprof::analysis {
namespace {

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

RunFigures figures_of(const BuildRuns& side, bool counted,
                      const std::function<BuildRuns::Figures(const Run&)>& in_run) {
  RunFigures figures;
  const auto spread = [&](double BuildRuns::Figures::* member) {
    return spread_of(side, [&](const Run& run) {
      const BuildRuns::Figures found = in_run(run);
      figures.estimated |= found.estimated;
      return found.*member;
    });
  };
  if (counted) figures.calls = spread(&BuildRuns::Figures::calls);
  figures.self_ns = spread(&BuildRuns::Figures::self_ns);
  figures.total_ns = spread(&BuildRuns::Figures::total_ns);
  figures.total_running_ns = spread(&BuildRuns::Figures::total_running_ns);
  return figures;
}

bool is_counted(const BuildRuns& side, const std::vector<Id>& functions) {
  return std::ranges::any_of(functions, [&](Id id) { return side.functions[id].instrumented; });
}

std::optional<RunFigures> figures_of(const BuildRuns& side, const std::vector<Id>& functions) {
  if (functions.empty()) return std::nullopt;
  return figures_of(side, is_counted(side, functions), [&](const Run& run) {
    BuildRuns::Figures sum;
    for (const Id id : functions) {
      if (id >= run.of_function.size()) continue;
      sum.calls += run.of_function[id].calls;
      sum.self_ns += run.of_function[id].self_ns;
      sum.total_ns += run.of_function[id].total_ns;
      sum.total_running_ns += run.of_function[id].total_running_ns;
      sum.estimated |= run.of_function[id].estimated;
    }
    return sum;
  });
}

ComparedSide describe(const BuildRuns& side) {
  ComparedSide described;
  described.path = side.path;
  described.runs = ~std::size_t{0};
  for (const auto& [line, command] : side.commands) {
    described.runs = std::min(described.runs, command.runs.size());
    described.commands.push_back(line);
  }
  described.whole = figures_of(side, /*counted=*/true, &Run::whole);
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

  Comparison run(NameLength length) && {
    result_.before = describe(before_);
    result_.after = describe(after_);
    add_functions();
    name_functions(length);
    add_frames(before_, &Match::before, &ComparedFrame::before);
    add_frames(after_, &Match::after, &ComparedFrame::after);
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

  void add_functions() {
    std::vector<std::pair<ComparedFunction, Match>> rows;
    for (Match& match : match_functions(functions_to_match(before_, after_),
                                        functions_to_match(after_, before_))) {
      const BuiltFunction& built = latest(match);
      ComparedFunction function{"",
                                built.symbol,
                                base_name(built.object_path),
                                built.file,
                                figures_of(before_, match.before),
                                figures_of(after_, match.after),
                                built.name};
      rows.emplace_back(std::move(function), std::move(match));
    }
    std::ranges::sort(rows, {}, [](const auto& row) {
      const ComparedFunction& function = row.first;
      const double change_ns = function.after.value_or(RunFigures{}).self_ns.median -
                               function.before.value_or(RunFigures{}).self_ns.median;
      return std::pair(-std::abs(change_ns),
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
    std::map<std::string, Id> objects;
    for (const ComparedFunction& function : result_.functions) {
      const auto [object, fresh] = objects.try_emplace(function.object, all.objects.size());
      if (fresh) all.objects.push_back({function.object});
      graph.vertices.emplace_back().function = static_cast<Id>(all.functions.size());
      all.functions.push_back({function.symbol, function.full_name, object->second, function.file});
    }
    std::vector<FunctionName> names = analysis::name_functions(all, graph, length);
    for (Id id = 0; id < names.size(); ++id) result_.functions[id].name = std::move(names[id].name);
  }

  void add_frames(const BuildRuns& side, std::vector<Id> Match::* functions,
                  FrameFigures ComparedFrame::* figures) {
    std::vector<Id> row_of(side.functions.size());
    for (Id row = 0; row < matches_.size(); ++row) {
      for (const Id id : matches_[row].*functions) row_of[id] = row;
    }
    for (const auto& [line, command] : side.commands) {
      const auto runs = static_cast<double>(command.runs.size());
      std::vector<Id> ids;
      for (const ComparedFrame& frame : command.frames) {
        const std::pair key(frame.parent != kNone ? ids[frame.parent] : kNone,
                            row_of[frame.function]);
        const auto [place, fresh] = frame_ids_.try_emplace(key, result_.frames.size());
        if (fresh) result_.frames.push_back({key.first, key.second});
        FrameFigures& mean = result_.frames[place->second].*figures;
        mean.calls += frame.before.calls / runs;
        mean.self_ns += frame.before.self_ns / runs;
        mean.total_ns += frame.before.total_ns / runs;
        mean.wait_ns += frame.before.wait_ns / runs;
        ids.push_back(place->second);
      }
    }
  }

  void check_side(const BuildRuns& side, const ComparedSide& described) {
    std::vector<std::string> warnings;
    warnings.reserve(side.warnings.size());
    for (const std::string& warning : side.warnings)
      warnings.push_back(fmt::format("In {}: {}", side.path, warning));
    profile::add_some(result_.warnings, warnings, "warnings are left out");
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
  std::map<std::pair<Id, Id>, Id> frame_ids_;
};

}  // namespace

Comparison compare(const BuildRuns& before, const BuildRuns& after, NameLength length) {
  return Comparer(before, after).run(length);
}

}  // namespace arcprof::analysis
