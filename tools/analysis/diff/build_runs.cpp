#include "tools/analysis/diff/build_runs.h"

#include <algorithm>

#include "names/names.h"
#include "tools/analysis/merge/ranks.h"

namespace arcprof::analysis {
namespace {

using profile::Process;

const Process& first_process(const profile::Profile& profile) {
  return *std::ranges::min_element(profile.processes, {}, [](const Process& process) {
    return std::pair(process.rank, process.start_unix_ns);
  });
}

std::string command_of(const Process& process) {
  std::string command = base_name(process.program);
  for (std::size_t index = 1; index < process.arguments.size(); ++index)
    command += " " + process.arguments[index];
  return command;
}

BuiltFunction describe(const profile::Profile& profile, const profile::Function& function) {
  BuiltFunction built{function.symbol,       function.name,  "", "", function.file,
                      function.instrumented, function.region};
  if (function.object != kNone) built.object_path = profile.objects[function.object].path;
  built.object = stable_object(built.object_path);
  if (function.placeholder) {
    if (built.symbol.starts_with("[unknown in ")) built.symbol = built.name = "[unknown]";
  } else if (!function.region) {
    built.symbol = stable_symbol(function.symbol);
    if (built.symbol != function.symbol) built.name = names::full_name(built.symbol);
    // Under -funique-internal-linkage-names, clang mangles C's static functions too.
    if (function.file.ends_with(".c") && built.symbol.starts_with("_ZL"))
      built.symbol = built.name = built.name.substr(0, built.name.find('('));
  }
  return built;
}

// `ids` gives the pieces of one function one id. A call between them is no call at all.
void drop_calls_between_pieces(Reading& run, const List<FunctionId, FunctionId>& ids) {
  for (Call& call : run.tree.calls) {
    if (!call.count || call.caller == kNone) continue;
    const FunctionId callee = run.tree.nodes[call.callee].function;
    const FunctionId caller = run.tree.nodes[call.caller].function;
    if (caller != callee && ids[caller] == ids[callee] &&
        is_piece(run.profile.functions[callee].symbol)) {
      call.count = 0;
    }
  }
  derive_calls(run.tree);
}

// By the ids of `ids`. With few calls, a high percentile would only be the slowest of them.
std::map<FunctionId, BuildRuns::Part> find_percentiles(const Reading& run, const Filtered& filtered,
                                                       const List<FunctionId, FunctionId>& ids) {
  constexpr double kFewestCallsAbove = 2;
  std::map<FunctionId, BuildRuns::Part> found;
  if (run.tree.latencies.empty()) return found;
  const CallGraph graph = build_call_graph(run.profile, run.tree);
  for (const auto& [vertex, latency] :
       summarize_latency(run.profile, run.tree, graph, filtered.threads)) {
    const auto [entry, is_only] = found.try_emplace(ids[latency.function]);
    for (std::size_t index = 0; index < kPercentiles.size(); ++index) {
      const double share = kPercentiles[index].share;
      const bool is_known = is_only && !latency.below_resolution && !latency.lacks_tail_call &&
                            static_cast<double>(latency.calls) * (1 - share) >= kFewestCallsAbove;
      entry->second.percentiles[index] = is_known ? latency.percentile(share).value_or(0) : 0;
    }
  }
  return found;
}

bool has_warning(const Reading& run, profile::Warning::Kind kind) {
  return std::ranges::count(run.profile.warnings, kind, &profile::Warning::kind) != 0;
}

bool is_damaged(const Reading& run) {
  return has_warning(run, profile::Warning::Kind::kDamagedFile) ||
         has_warning(run, profile::Warning::Kind::kRefusedFile);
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

}  // namespace

Spread BuildRuns::spread_of(const std::function<double(const Run&)>& figure) const {
  Spread sum;
  for (const auto& [line, command] : commands) {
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

bool BuildRuns::all_have(std::string_view metric) const {
  const auto known = runs_with.find(metrics.find(metric));
  return known != runs_with.end() && known->second == runs;
}

std::vector<Match> match_sides(const BuildRuns& before, const BuildRuns& after) {
  return match_functions(functions_to_match(before, after), functions_to_match(after, before));
}

std::vector<std::string> name_built_functions(const std::vector<BuiltFunction>& functions,
                                              NameLength length) {
  profile::Profile all;
  CallGraph graph;
  std::map<std::string, ObjectId> objects;
  for (const BuiltFunction& function : functions) {
    const auto [object, fresh] =
        objects.try_emplace(base_name(function.object_path), all.objects.size());
    if (fresh) all.objects.push_back({object->first});
    graph.vertices.emplace_back().function =
        all.functions.add({function.symbol, function.name, object->second, function.file});
  }
  std::vector<std::string> names;
  for (FunctionName& name : name_functions(all, graph, length))
    names.push_back(std::move(name.name));
  return names;
}

List<FunctionId, FunctionId> BuildRuns::add_functions(const Reading& run) {
  List<FunctionId, FunctionId> ids(run.profile.functions.size());
  for (const Node& node : run.tree.nodes) {
    if (ids[node.function] != kNone) continue;
    const auto [place, fresh] = function_ids_.try_emplace(
        describe(run.profile, run.profile.functions[node.function]), functions.size());
    if (fresh) functions.push_back(place->first);
    ids[node.function] = place->second;
  }
  return ids;
}

void BuildRuns::add_processes(const Reading& reading, Run& run) {
  using profile::Ending;
  const Process& first = first_process(reading.profile);
  for (const Process& process : reading.profile.processes) {
    ++run.processes;
    programs.insert(stable_object(process.program));
    hosts.insert(process.host);
    modes.insert(process.mode);
    windowed |= process.windowed;
    samples += static_cast<double>(process.perf_samples + process.timer_samples);
    if (process.lost_calls != 0 || process.out_of_space || process.lost_children)
      flaws.insert("has lost calls");
    if (process.ending == Ending::kStillRunning)
      flaws.insert("has a process that is still running");
    if (process.ending != Ending::kAbnormal) continue;
    // A forked child often ends with _exit, which looks the same.
    ++run.unfinished;
    if (process.pid == first.pid && process.host == first.host)
      flaws.insert("has a run that did not end normally");
  }
  compilers.merge(profile::compilers_of(reading.profile));
  if (is_damaged(reading)) flaws.insert("has a file that is damaged or cannot be read");
  if (has_warning(reading, profile::Warning::Kind::kCountedTwice))
    flaws.insert("has one process in several files");
  // One rank may be compared on purpose, and a batch script's own programs seem to be rank 0.
  const bool several = std::ranges::any_of(reading.profile.processes, [&](const Process& process) {
    return process.rank != first.rank;
  });
  if (const std::string missing = missing_ranks(reading.profile.processes);
      several && !missing.empty()) {
    flaws.insert("has a job that lacks rank " + missing);
  }
}

void BuildRuns::add(Reading reading, const Filter& filter) {
  CallTree& tree = reading.tree;
  for (const NodeId id : tree.nodes.ids()) running_ns += tree.self.at(id, kRunning);
  const Filtered applied = apply_filter(filter, reading.profile, tree);
  if (runs++ == 0) filtered = applied;
  const List<FunctionId, FunctionId> ids = add_functions(reading);
  const std::map<FunctionId, Part> percentiles = find_percentiles(reading, applied, ids);
  drop_calls_between_pieces(reading, ids);
  const std::vector<Site> found = sum_by_site(reading.profile, tree);
  const profile::MetricMap metric_ids = metrics.declare_all(reading.profile.metrics);
  tree.self.renumber(metric_ids);
  tree.total.renumber(metric_ids);
  for (const MetricId id : profile::shown_metrics(reading.profile)) {
    if (!profile::is_incomplete(reading.profile, id)) ++runs_with[metric_ids[id]];
  }

  Command& command = commands[command_of(first_process(reading.profile))];
  if (keep_frames_) {
    command.paths.add(command.frames, tree,
                      [&](const Node& node) { return std::pair(ThreadId{0}, ids[node.function]); });
  }
  Run& run = command.runs.emplace_back();
  run.of_function.resize(functions.size());
  for (const auto& [function, part] : percentiles) run.of_function[function] = part;
  const auto function_of = [&](NodeId id) { return ids[tree.nodes[id].function]; };
  for (Sum& sum : sum_by(tree, function_of)) {
    run.whole.self.add(sum.self);
    static_cast<Sum&>(run.of_function[function_of(sum.first)]) = std::move(sum);
  }
  for (const Site& site : found) {
    Site renumbered{ids[site.function], site.line};
    for (const MetricId id : site.values.metrics()) {
      if (id >= profile::kStandardMetrics) renumbered.values.add(metric_ids[id], site.values[id]);
    }
    run.of_function[renumbered.function].own.add(renumbered.values);
    if (command.runs.size() == 1) sites.emplace(renumbered.function, renumbered);
  }
  run.whole.total = run.whole.self;
  for (const Call& call : tree.calls) {
    if (command.runs.size() == 1 && call.caller != kNone && call.count)
      arcs[{function_of(call.caller), function_of(call.callee)}] +=
          static_cast<double>(*call.count);
  }

  add_processes(reading, run);
  // Repeated runs mostly repeat their warnings.
  if (command.runs.size() == 1 || is_damaged(reading)) {
    for (profile::Warning& warning : reading.profile.warnings) {
      if (!warning.general.empty()) warning.text = warning.general;
    }
    for (std::string& sentence : profile::sentences_of(reading.profile.warnings)) {
      if (std::ranges::count(warnings, sentence) == 0) warnings.push_back(std::move(sentence));
    }
  }
}

}  // namespace arcprof::analysis
