#include "tools/formats/common/latency_text.h"

#include <fmt/core.h>

#include "tools/analysis/views/latency_causes.h"
#include "tools/formats/common/text.h"
#include "tools/profile/model/unmatched_names.h"

namespace arcprof::formats {
namespace {

using analysis::LatencyCause;

constexpr double kLeastFurtherCause = 0.15;
constexpr std::size_t kMostCausesNamed = 3;

std::string describe_cause(const Results& results, const LatencyCause& cause, FunctionId subject,
                           const std::vector<std::string>& names) {
  if (cause.state == LatencyCause::State::kPreempted) return "preempted, waiting for a CPU";
  const auto name = [&](FunctionId function) { return names[results.graph.vertex_of[function]]; };
  const char* state =
      cause.state == LatencyCause::State::kOnCpu ? "running" : blocked_phrase(cause.wait_kind);
  if (cause.function == kNone) return fmt::format("{} in many places", state);
  if (cause.function == subject) return fmt::format("{} in {} itself", state, name(subject));
  const bool is_deep = cause.caller != kNone && cause.caller != subject;
  return fmt::format("{} in {}{}", state, name(cause.function),
                     is_deep ? ", called from " + name(cause.caller) : "");
}

std::string count_timed_calls(const analysis::LatencySummary& latency) {
  if (latency.timed_calls == latency.calls) {
    return latency.calls == 1 ? "Its one call was timed."
                              : fmt::format("All {} calls were timed.", latency.calls);
  }
  std::string text = fmt::format("{} of {} {} timed.", latency.timed_calls,
                                 count_of(latency.calls, "call", "calls"),
                                 latency.timed_calls == 1 ? "was" : "were");
  if (latency.drawn_calls != 0) {
    text += fmt::format(" {} of those were drawn at random, and stand for the {} untimed ones.",
                        latency.drawn_calls, latency.untimed_calls);
  } else if (latency.is_sampled() && !latency.has_distribution()) {
    text += " They are no fair sample of the others, so the percentiles are unknown.";
  } else if (!latency.is_sampled()) {
    text += " The others have not returned.";
  }
  return text;
}

}  // namespace

const char* blocked_phrase(MetricId wait_kind) {
  return wait_kind == profile::kLockWaiting          ? "blocked on a lock"
         : wait_kind == profile::kInputOutputWaiting ? "blocked on I/O"
         : wait_kind == profile::kSleeping           ? "blocked in a sleep"
                                                     : "blocked";
}

std::string describe_coverage(const analysis::LatencySummary& latency) {
  return count_timed_calls(latency) +
         (latency.lacks_tail_call
              ? " A call that ends in a tail call was timed only up to that jump."
              : "");
}

const char* percentile_mark(const analysis::LatencySummary& latency) {
  return latency.lacks_tail_call ? ">=" : latency.is_sampled() ? "~" : "";
}

std::string advise_timing(const Results& results, const analysis::LatencySummary& latency) {
  if (latency.lacks_tail_call)
    return "To time it whole, build with -fno-optimize-sibling-calls. Or look at its callee.";
  if (!latency.is_sampled()) return {};
  const std::string name = profile::name_for_timing(results.profile.functions[latency.function]);
  const bool is_plain = name.find_first_of(" ()<>[]&|*!~^") == std::string::npos;
  return results.profile.timed_names.contains(name)
             ? "Its name came too late, or GCC built it. ARCPROF_MODE=exact times every call."
             : fmt::format("To time every call, run with ARCPROF_TIME={0}{1}{0}",
                           is_plain ? "" : "'", printable(name));
}

std::string latency_verdict(const Results& results, const analysis::LatencySummary& latency,
                            const std::vector<profile::CallPart>& typical,
                            const std::vector<std::string>& names) {
  const analysis::LatencyCauses found = analysis::find_latency_causes(latency, typical);
  if (found.causes.empty()) {
    if (latency.lacks_tail_call)
      return "No call was slow before its tail call, whose time is unknown.";
    const bool is_explained = !latency.slowest.empty() && !latency.slowest.front().parts.empty();
    return is_explained
               ? fmt::format("No {}call took much longer than a typical one.",
                             latency.is_sampled() ? "timed " : "")
               : fmt::format("There is nothing to explain: the slowest {}call took {}.",
                             latency.is_sampled() ? "timed " : "", duration(latency.max_ns));
  }
  const bool is_one = !found.above_p99 && found.calls == 1;
  std::string text = found.above_p99      ? "Calls above p99 spend"
                     : latency.calls == 1 ? "The call spends"
                     : is_one             ? "The slowest call spends"
                              : fmt::format("The {:.0f} slowest calls spend", found.calls);
  for (std::size_t index = 0; index < std::min(found.causes.size(), kMostCausesNamed); ++index) {
    const LatencyCause& cause = found.causes[index];
    if (index != 0 && cause.share < kLeastFurtherCause) break;
    const std::string whole =
        fmt::format(" of {} {}time", is_one ? "its" : "their", found.is_extra ? "extra " : "");
    text += fmt::format("{} {:.0f}%{} {}", index == 0 ? "" : ";", 100 * cause.share,
                        index == 0 ? whole : "",
                        describe_cause(results, cause, latency.function, names));
  }
  return text + ".";
}

}  // namespace arcprof::formats
