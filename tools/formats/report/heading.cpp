// What was run, how it was measured, and any reason to doubt the figures.
#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "tools/analysis/views/wait_kinds.h"
#include "tools/formats/common/notices.h"
#include "tools/formats/common/text.h"
#include "tools/formats/report/report_sections.h"

namespace arcprof::formats {
namespace {

using profile::Process;

constexpr std::size_t kProcessesListed = 4;
constexpr std::size_t kLongestCommand = 200;
constexpr std::size_t kLabelWidth = 10;
constexpr std::size_t kShortestCommand = 30;
constexpr double kNotablePreemptionPercent = 1;

std::string circumstances(const Process& process, bool with_host) {
  std::string text = fmt::format("pid {}, {}", process.pid, duration(process.elapsed_ns));
  if (process.rank) text += fmt::format(", rank {}", *process.rank);
  if (process.rank && process.ranks > 0) text += fmt::format(" of {}", process.ranks);
  if ((with_host || process.rank) && !process.host.empty())
    text += ", on " + printable(process.host);
  if (process.ending == profile::Ending::kSnapshot) text += ", snapshot";
  if (process.paused) text += ", paused";
  return " (" + text + ")";
}

// Past a length, whole arguments are left out.
std::string cut_arguments(std::string command, std::size_t program_size) {
  const std::size_t blank = command.find(' ', std::max(kLongestCommand, program_size));
  return blank == std::string::npos ? command : command.replace(blank, std::string::npos, " ...");
}

std::string describe(const Process& process, bool with_host, const Terminal& terminal) {
  const std::string program = printable(process.program);
  std::string command = cut_arguments(command_line(process), program.size());
  const std::string rest = circumstances(process, with_host);
  if (terminal.present()) {
    const std::size_t used = kLabelWidth + columns_of(rest);
    const std::size_t room = std::max(terminal.width, used + kShortestCommand) - used;
    if (columns_of(command) > room) command.erase(0, program.rfind('/') + 1);
    if (columns_of(command) > room) command = fmt::format("{}...", head_of(command, room - 3));
  }
  return command + rest;
}

std::vector<std::string> programs(const std::vector<Process>& processes, const Terminal& terminal) {
  const bool with_hosts = std::ranges::any_of(
      processes, [&](const Process& process) { return process.host != processes[0].host; });
  std::vector<std::string> lines;
  for (std::size_t i = 0; i < std::min(processes.size(), kProcessesListed); ++i) {
    lines.push_back(describe(processes[i], with_hosts, terminal));
  }
  if (processes.size() > kProcessesListed) {
    const std::size_t rest = processes.size() - kProcessesListed;
    lines.push_back("and " + count_of(rest, "more process", "more processes"));
  }
  return lines;
}

std::string method(const profile::Profile& profile) {
  std::set<std::string_view> modes;
  std::set<std::string_view> clocks;
  std::uint64_t samples = 0;
  for (const Process& process : profile.processes) {
    modes.insert(process.mode == profile::Mode::kAuto ? "auto" : "exact");
    clocks.insert(process.clock == profile::Clock::kTsc ? "TSC" : "monotonic");
    samples += process.perf_samples + process.timer_samples;
  }
  std::uint64_t threads = 0;
  for (const profile::Thread& thread : profile.threads) threads += thread.pooled;
  return fmt::format("mode {}, {} clock, {}, {}", fmt::join(modes, " and "),
                     fmt::join(clocks, " and "), count_of(samples, "sample", "samples"),
                     count_of(threads, "thread", "threads"));
}

// Empty unless it is worth a line.
std::string preemption(const Results& results, bool brief) {
  const Values& whole = results.graph.whole;
  const double share = percent(whole[profile::kPreempted], whole[kRunning]);
  if (share < kNotablePreemptionPercent) return "";
  return fmt::format("{} of the waiting{} was for a CPU that other work had",
                     duration(whole[profile::kPreempted]),
                     brief ? "" : fmt::format(", {:.0f}% of the running time,", share));
}

// Those that have no line of their own.
std::vector<std::string> further_metrics(const Results& results) {
  std::vector<std::string> figures;
  for (const MetricId id : profile::shown_metrics(results.profile)) {
    if (id < profile::kStandardMetrics) continue;
    const Measure measure = results.measure(id);
    figures.push_back(measure.brief(measure.whole) + " " + measure.metric.name);
  }
  return figures;
}

}  // namespace

std::string heading(const Results& results, const Terminal& terminal, bool brief) {
  const profile::Profile& profile = results.profile;
  const analysis::CallGraph& graph = results.graph;
  std::string text;
  const auto add = [&](std::string_view label, const std::string& line,
                       Style style = Style::kTitle) {
    text += terminal.paragraph(line, fmt::format("{:<{}}", label, kLabelWidth), style);
  };
  for (const std::string& line : programs(profile.processes, terminal)) {
    add(text.empty() ? "Program:" : "", line);
  }
  if (const std::set<std::string> compilers = profile::compilers_of(profile);
      !brief && !compilers.empty())
    add("Compiler:", printable(fmt::format("{}", fmt::join(compilers, ", "))));
  if (!brief) add("Recorded:", method(profile));
  for (const auto& [label, notice] : notices_of(results)) add(label, notice);
  for (const std::string& note : results.filtered.notes) add("Filter:", printable(note));
  const double idle_ns = analysis::waiting_of(graph.whole, analysis::WaitKind::kIdle);
  add("Time:", fmt::format("{} running, {} waiting{}{}{}", duration(graph.whole[kRunning]),
                           duration(analysis::waiting_without_idle(graph.whole)),
                           idle_ns > 0 ? ", " + duration(idle_ns) + " idle" : "",
                           profile.threads.size() > 1 ? ", summed over threads" : "",
                           results.filtered.notes.empty() ? "" : ", after filtering"));
  if (const std::string line = preemption(results, brief); !line.empty()) add("Preempted: ", line);
  if (const std::vector<std::string> figures = further_metrics(results); !brief && !figures.empty())
    add("Metrics:", fmt::format("{}; --metric NAME sorts by one", fmt::join(figures, ", ")));
  if (!brief) {
    add("Overhead:", fmt::format("{} in the profiler itself{}, left out of the other figures",
                                 duration(graph.overhead_ns),
                                 results.filtered.filter.focus.empty() ? "" : ", before --focus"));
  }
  text += ranks_heading(results, terminal);
  for (const std::string& warning : results.warnings) {
    add("Warning:", printable(warning), Style::kWarm);
  }
  return text;
}

}  // namespace arcprof::formats
