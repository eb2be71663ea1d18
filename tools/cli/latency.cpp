#include <fmt/core.h>

#include "tools/cli/choose_function.h"
#include "tools/cli/common_options.h"
#include "tools/cli/input.h"
#include "tools/cli/output.h"
#include "tools/cli/output_name.h"
#include "tools/formats/report/latency_report.h"
#include "tools/support/error.h"

namespace arcprof::cli {
namespace {

const char* why_no_durations(const formats::Results& results, analysis::VertexId vertex) {
  const profile::Profile& profile = results.profile;
  if (!results.graph.vertices[vertex].counted)
    return "only samples saw it. Build it with the flags that `arcprof flags` prints";
  if (!profile::has_paths(profile, profile::kCalls))
    return "a light build times no call. Build it without --light";
  if (results.tree.latencies.empty()) {
    return "the profile has none. Either no call has returned yet, the program was built with -pg, "
           "or an older arcprof recorded it";
  }
  if (!results.filtered.filter.focus.empty())
    return "they are not kept by path, and --focus has left only some of its calls";
  return "none of its timed calls has returned. Name it in ARCPROF_TIME to time them all";
}

class LatencyCommand : public Command {
  [[nodiscard]] std::string name() const override { return "latency"; }
  [[nodiscard]] std::string summary() const override {
    return "Print how long a function's calls took, and explain the slowest";
  }

  std::vector<Option> options() override {
    return with_filter_options(
        {function_option(function_), full_names_option(names_), profiles_option(input_.profiles),
         output_option(output_), search_path_option(input_.search_paths)},
        input_.filter);
  }

  int run() override {
    const formats::Results results = read_input(input_, Detail::kFunctions, {output_});
    print_warnings(results);
    const analysis::VertexId vertex = choose_function(results, function_);
    const analysis::Latencies latencies = analysis::summarize_latency(
        results.profile, results.tree, results.graph, results.filtered.threads);
    if (!latencies.contains(vertex)) {
      throw Error(fmt::format("the durations of the calls of '{}' are unknown: {}.", function_,
                              why_no_durations(results, vertex)));
    }
    write_output(output_, formats::latency_report(results, latencies.at(vertex), names_,
                                                  terminal_for(output_)));
    check_output_name(output_, "text");
    return kSuccess;
  }

  std::string function_;
  Input input_;
  std::string output_{kStandardOutput};
  analysis::NameLength names_ = analysis::NameLength::kShort;
};

const Registered<LatencyCommand> latency_command(45);

}  // namespace
}  // namespace arcprof::cli
