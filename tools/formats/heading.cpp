// What was run, how it was measured, and any reason to doubt the figures.
#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "tools/formats/report_sections.h"
#include "tools/formats/text.h"

namespace arcprof::formats {
namespace {

using profile::Process;

constexpr std::size_t kProcessesListed = 4;
constexpr std::size_t kLongestCommand = 200;

std::string describe(const Process& process) {
  std::string command = command_line(process);
  if (command.size() > kLongestCommand) {
    const std::size_t blank = command.find(' ', kLongestCommand);
    if (blank != std::string::npos) command = command.substr(0, blank) + " ...";
  }
  return fmt::format("{} (pid {}, {})", command, process.pid, duration(process.elapsed_ns));
}

std::string programs(const std::vector<Process>& processes) {
  std::string text;
  for (std::size_t i = 0; i < std::min(processes.size(), kProcessesListed); ++i) {
    text += fmt::format("{:<10}{}\n", i == 0 ? "Program:" : "", describe(processes[i]));
  }
  if (processes.size() > kProcessesListed) {
    const std::size_t rest = processes.size() - kProcessesListed;
    text += fmt::format("{:<10}and {}\n", "", count_of(rest, "more process", "more processes"));
  }
  return text;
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
  return fmt::format("Recorded: mode {}, {} clock, {}, {}\n", fmt::join(modes, " and "),
                     fmt::join(clocks, " and "), count_of(samples, "sample", "samples"),
                     count_of(threads, "thread", "threads"));
}

}  // namespace

std::string heading(const Results& results) {
  const analysis::CallGraph& graph = results.graph;
  std::string text = programs(results.profile.processes) + method(results.profile);
  text += fmt::format("Time:     {} running, {} waiting{}\n", duration(graph.running_ns),
                      duration(graph.wait_ns),
                      results.profile.threads.size() > 1 ? ", summed over threads" : "");
  text += fmt::format("Overhead: {} in the profiler itself, left out of the other figures\n",
                      duration(graph.overhead_ns));
  for (const std::string& warning : results.tree.warnings) {
    text += fmt::format("Warning:  {}\n", printable(warning));
  }
  return text;
}

}  // namespace arcprof::formats
