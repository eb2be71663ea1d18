#include "tools/analysis/diff/build_runs.h"

#include <algorithm>

#include "tools/analysis/merge/ranks.h"
#include "tools/analysis/tree/tree_walk.h"
#include "tools/analysis/views/names.h"
#include "tools/profile/model/demangle.h"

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
    if (built.symbol != function.symbol) built.name = profile::demangle(built.symbol);
    // Under -funique-internal-linkage-names, clang mangles C's static functions too.
    if (function.file.ends_with(".c") && built.symbol.starts_with("_ZL"))
      built.symbol = built.name = built.name.substr(0, built.name.find('('));
  }
  return built;
}

// For each node. `ids` gives the pieces of one function one id.
std::vector<double> count_calls(const Reading& run, const std::vector<Id>& ids) {
  const std::vector<Node>& nodes = run.tree.nodes;
  std::vector<double> calls(nodes.size());
  for (const Call& call : run.tree.calls) {
    const Id callee = nodes[call.callee].function;
    const Id caller = call.caller != kNone ? nodes[call.caller].function : callee;
    const bool inner = caller != callee && ids[caller] == ids[callee] &&
                       is_piece(run.profile.functions[callee].symbol);
    if (!inner) calls[call.callee] += static_cast<double>(call.count.value_or(0));
  }
  return calls;
}

void add_frames(const CallTree& tree, const std::vector<Id>& ids, const std::vector<double>& calls,
                BuildRuns::Command& command) {
  std::vector<Id> frame_of;
  frame_of.reserve(tree.nodes.size());
  for (const Node& node : tree.nodes) {
    const Id parent = node.parent != kNone ? frame_of[node.parent] : kNone;
    const auto [place, fresh] =
        command.frame_ids.try_emplace({parent, ids[node.function]}, command.frames.size());
    if (fresh) command.frames.push_back({parent, ids[node.function]});
    FrameFigures& figures = command.frames[place->second].before;
    figures.calls += calls[frame_of.size()];
    figures.self_ns += node.self_ns;
    figures.total_ns += node.total_ns;
    figures.wait_ns += node.wait_ns;
    frame_of.push_back(place->second);
  }
}

}  // namespace

std::vector<Id> BuildRuns::add_functions(const Reading& run) {
  std::vector<Id> ids(run.profile.functions.size(), kNone);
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
    if (process.lost_calls != 0 || process.out_of_space) flaws.insert("has lost calls");
    if (process.ending == Ending::kStillRunning)
      flaws.insert("has a process that is still running");
    if (process.ending != Ending::kAbnormal) continue;
    // A forked child often ends with _exit, which looks the same.
    ++run.unfinished;
    if (process.pid == first.pid && process.host == first.host)
      flaws.insert("has a run that did not end normally");
  }
  if (reading.damaged) flaws.insert("has a file that is damaged or cannot be read");
  if (reading.overlapping) flaws.insert("has one process in several files");
  // One rank may be compared on purpose, and a batch script's own programs seem to be rank 0.
  const bool several = std::ranges::any_of(reading.profile.processes, [&](const Process& process) {
    return process.rank != first.rank;
  });
  if (const std::string missing = missing_ranks(reading.profile.processes);
      several && !missing.empty()) {
    flaws.insert("has a job that lacks rank " + missing);
  }
}

void BuildRuns::add(const Reading& reading) {
  const std::vector<Node>& nodes = reading.tree.nodes;
  const std::vector<Id> ids = add_functions(reading);
  const std::vector<double> calls = count_calls(reading, ids);
  Command& command = commands[command_of(first_process(reading.profile))];
  if (keep_frames_) add_frames(reading.tree, ids, calls, command);

  Run& run = command.runs.emplace_back();
  run.of_function.resize(functions.size());
  std::vector<Id> open(functions.size());
  const auto enter = [&](Id id) {
    const Node& node = nodes[id];
    Figures& figures = run.of_function[ids[node.function]];
    figures.calls += calls[id];
    figures.self_ns += node.self_ns;
    figures.estimated |= node.self_estimated || node.total_estimated;
    run.whole.calls += calls[id];
    run.whole.total_ns = run.whole.self_ns += node.self_ns;
    run.whole.total_running_ns += node.self_ns - node.wait_ns;
    if (open[ids[node.function]]++ != 0) return;
    figures.total_ns += node.total_ns;
    figures.total_running_ns += std::max(node.total_ns - node.total_wait_ns, 0.0);
  };
  walk_in_depth(nodes, enter, [&](Id id) { --open[ids[nodes[id].function]]; });
  running_ns += run.whole.total_running_ns;

  add_processes(reading, run);
  // Repeated runs mostly repeat their warnings.
  if (command.runs.size() == 1 || reading.damaged)
    warnings.insert(warnings.end(), reading.tree.warnings.begin(), reading.tree.warnings.end());
}

}  // namespace arcprof::analysis
