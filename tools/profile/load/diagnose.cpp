#include "tools/profile/load/diagnose.h"

#include <fmt/format.h>
#include <llvm/ADT/DenseSet.h>

#include <algorithm>
#include <filesystem>
#include <set>

#include "tools/profile/load/heap_reader.h"
#include "tools/profile/load/sampled_run.h"

namespace arcprof::profile {
namespace {

constexpr std::size_t kMostProcessesNamed = 5;
constexpr std::size_t kMostThreadsNamed = 8;
constexpr std::size_t kMostFramesNamed = 32;
constexpr std::size_t kMostRecursionsNamed = 5;
constexpr double kShortestSuspendNs = 0.1e9;
constexpr double kLongestRunWithoutRhythmNs = 1e9;

std::string name_of(const Process& process) {
  return fmt::format("{} (pid {})", std::filesystem::path(process.program).filename().string(),
                     process.pid);
}

// Outermost first. Empty if none is open.
std::string open_frames(const Profile& profile, const Thread& thread) {
  std::vector<std::string_view> names;
  for (ContextId context = thread.open; context != kNone;
       context = profile.contexts[context].parent) {
    const FunctionId function = profile.contexts[context].function;
    if (function == kNone) continue;
    if (names.size() == kMostFramesNamed) {
      names.emplace_back("...");
      break;
    }
    names.emplace_back(profile.functions[function].name);
    if (profile.contexts[context].overflow) {  // its parent is only its first caller
      names.emplace_back("...");
      break;
    }
  }
  return fmt::format("{}", fmt::join(names.rbegin(), names.rend(), " > "));
}

std::string describe_ending(const Profile& profile, ProcessId id) {
  const Process& process = profile.processes[id];
  std::string text = name_of(process);
  text += process.ending == Ending::kStillRunning ? " is still running: this is its profile so far."
          : process.run != 0
              ? " did not end normally: it was killed or crashed, or went on as a program that "
                "cannot be recorded (static, setuid, or without LD_PRELOAD). Its time since the "
                "last sample or clock reading is missing."
              : " did not end normally: it was killed, crashed or called _exit. Its calls are all "
                "counted, but its time since the last clock reading is missing.";
  std::size_t threads = 0;
  for (const Thread& thread : profile.threads) {
    const std::string frames = thread.process == id ? open_frames(profile, thread) : "";
    if (!frames.empty() && ++threads <= kMostThreadsNamed) {
      text += fmt::format(" Open frames in thread {}: {}.", thread.tid, frames);
    }
  }
  if (threads > kMostThreadsNamed)
    text += fmt::format(" {} more threads had open frames.", threads - kMostThreadsNamed);
  return text;
}

void diagnose_endings(Profile& profile) {
  std::size_t unfinished = 0;
  for (const ProcessId id : profile.processes.ids()) {
    const Ending ending = profile.processes[id].ending;
    if ((ending == Ending::kAbnormal || ending == Ending::kStillRunning) &&
        ++unfinished <= kMostProcessesNamed) {
      profile.warnings.emplace_back(Warning::Kind::kEnding, describe_ending(profile, id), id);
    }
  }
  if (unfinished > kMostProcessesNamed) {
    profile.warnings.emplace_back(
        fmt::format("{} more processes did not end normally, or are still running.",
                    unfinished - kMostProcessesNamed));
  }
}

void diagnose_sampler(Profile& profile) {
  std::vector<Warning>& warnings = profile.warnings;
  const bool only_sampled = std::ranges::all_of(profile.processes, &Process::run) &&
                            std::ranges::none_of(profile.functions, &Function::instrumented);
  const char* consequence =
      profile.unknown_caller != kNone ? "Counts hold, but that time is shown as [not sampled]. "
                                        "Build without --light to time it by the clock."
      : only_sampled
          ? "That time is shown as [not sampled]. Rebuild the program to time it by the clock."
          : "Counts hold, but short functions and uninstrumented code lack their share of the "
            "time. ARCPROF_MODE=exact times every call without samples.";
  if (std::ranges::any_of(profile.processes, &Process::signal_taken)) {
    warnings.emplace_back(fmt::format(
        "The program has its own handler for SIGURG, the sampler's signal, so sampling stopped. {}",
        consequence));
  }
  if (const auto threads = std::ranges::count_if(profile.threads, &Thread::unsampled);
      threads != 0) {
    warnings.emplace_back(fmt::format(
        "{} ran with SIGURG, the sampler's signal, blocked, or with an alternate signal stack "
        "too small for a sample, so samples are missing. {}",
        threads == 1 ? "One thread" : fmt::format("{} threads", threads), consequence));
  }
  if (std::ranges::any_of(profile.processes, &Process::no_sample_source)) {
    warnings.emplace_back(fmt::format(
        "The kernel refused a thread both a timer and a perf event, so samples are missing. Raise "
        "ulimit -i. {}",
        consequence));
  }
  if (std::ranges::any_of(profile.threads, [&](const Thread& thread) {
        const Process& process = profile.processes[thread.process];
        return thread.paced && process.mode == Mode::kAuto && process.perf_samples == 0 &&
               process.elapsed_ns > kLongestRunWithoutRhythmNs;
      })) {
    warnings.emplace_back(
        "A thread wakes in step with the kernel's tick, and without perf events samples come only "
        "at that tick. Functions' times were checked by timing random calls, but lines, library "
        "code "
        "and functions of a few nanoseconds may have the wrong share. Allow perf_event_open, or "
        "use "
        "ARCPROF_MODE=exact.");
  }
  if (std::ranges::any_of(profile.processes, &Process::samples_cut)) {
    warnings.emplace_back(
        only_sampled
            ? "The room for samples ran out, so later time is shown as [not sampled]. Raise "
              "ARCPROF_MAX_MEMORY, or lower ARCPROF_SAMPLE_HZ."
            : "The room for samples ran out, so some of the later ones lack their line, or the "
              "frames between an instrumented function and the library code that it was in.");
  }
}

// Names the outermost functions that also have a merged context below them.
void diagnose_merged_paths(Profile& profile) {
  llvm::DenseSet<std::uint64_t> merged;  // by thread and function
  for (const Context& context : profile.contexts) {
    if (context.merged) merged.insert(key_of(context.thread, context.function));
  }
  if (merged.empty()) return;
  std::vector<bool> holds_merged(profile.contexts.size());
  for (const ContextId id : profile.contexts.ids().reversed()) {
    const Context& context = profile.contexts[id];
    if ((context.merged || holds_merged[id]) && context.parent != kNone)
      holds_merged[context.parent] = true;
  }
  std::vector<bool> is_inside(profile.contexts.size());
  std::set<std::string_view> names;
  for (const ContextId id : profile.contexts.ids()) {
    const Context& context = profile.contexts[id];
    if (context.function == kNone) continue;
    const bool opens =
        holds_merged[id] && merged.contains(key_of(context.thread, context.function));
    if (opens && !is_inside[context.parent] && names.size() < kMostRecursionsNamed)
      names.insert(profile.functions[context.function].name);
    is_inside[id] = opens || is_inside[context.parent];
  }
  profile.warnings.emplace_back(
      fmt::format("There were too many call paths to keep apart, so later ones were merged{}{}. "
                  "Counts and self times hold, but totals there may be far off, and are marked as "
                  "estimates. ARCPROF_MODE=exact keeps every path, and a larger "
                  "ARCPROF_MAX_MEMORY keeps more.",
                  names.empty() ? "" : " below ", fmt::join(names, ", ")));
}

void diagnose_light_code(Profile& profile) {
  if (profile.unknown_caller == kNone) return;
  if (std::ranges::count(profile.arcs, profile.unknown_caller, &CountedArc::caller) != 0) {
    profile.warnings.emplace_back(fmt::format(
        "Some calls came from uninstrumented code, as those of callbacks and signal handlers do. A "
        "light build cannot tell which function led to them, so they come from {}. The default "
        "build can.",
        kUnknownCaller));
  }
  const auto wants_clock = [&](const Thread& thread) {
    const Process& process = profile.processes[thread.process];
    return process.has_light_code && (process.mode == Mode::kExact || thread.has_timeline);
  };
  if (std::ranges::any_of(profile.threads, wants_clock)) {
    profile.warnings.emplace_back(
        "A light build times no call, so ARCPROF_MODE=exact and ARCPROF_TIMELINE do nothing for "
        "its functions. Build without --light for those.");
  }
}

void diagnose_library_calls(Profile& profile) {
  if (std::ranges::any_of(profile.processes, [](const Process& process) {
        return process.lacks_library_calls && process.metrics.contains(kLibraryCalls);
      })) {
    profile.warnings.emplace_back(
        "Some instrumented functions count no library calls, so those counts are too low. They "
        "were built by an older arcprof, by GCC, or with a sanitizer.");
  }
}

void diagnose_suspends(Profile& profile) {
  double ns = 0;
  for (const Process& process : profile.processes) ns = std::max(ns, process.suspended_ns);
  if (ns < kShortestSuspendNs) return;
  profile.warnings.emplace_back(fmt::format(
      "The machine was suspended for about {:.1f} s, which is counted as preemption.", ns / 1e9));
}

}  // namespace

void diagnose(Profile& profile) {
  std::vector<Warning>& warnings = profile.warnings;
  std::uint64_t lost = 0;
  for (const Process& process : profile.processes) lost += process.lost_calls;
  if (lost != 0 || std::ranges::any_of(profile.processes, &Process::out_of_space)) {
    warnings.emplace_back(fmt::format(
        "The profile could not grow during the run, and {} calls were lost, so counts are too low. "
        "Check the free space in ARCPROF_DIR, ulimit -f and ulimit -v.",
        lost));
  }
  if (const auto parent = std::ranges::find(profile.processes, true, &Process::lost_children);
      parent != profile.processes.end()) {
    warnings.emplace_back(fmt::format(
        "Child processes of {} could not be recorded, so counts and times are too low. They could "
        "not write a profile, as after a chroot or a change of user. The program's stderr has the "
        "cause.",
        name_of(*parent)));
  }
  diagnose_endings(profile);
  warn_of_incomplete_stacks(profile);
  diagnose_light_code(profile);
  diagnose_library_calls(profile);
  diagnose_suspends(profile);
  diagnose_merged_paths(profile);
  if (std::ranges::any_of(profile.contexts, [](const Context& context) {
        return context.overflow && !context.merged;
      })) {
    warnings.emplace_back(
        "The memory budget was reached, and later calling contexts were recorded as plain arcs. "
        "Counts and self times hold, but totals near those arcs may be far off, and are marked as "
        "estimates. Raise ARCPROF_MAX_MEMORY.");
  }
  diagnose_sampler(profile);
  mark_heap_without_contexts(profile);
}

}  // namespace arcprof::profile
