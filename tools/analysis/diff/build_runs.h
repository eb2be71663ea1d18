// One side of a comparison: the runs of one build, each summed by function.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "tools/analysis/diff/comparison.h"
#include "tools/analysis/diff/matching.h"
#include "tools/analysis/merge/read_profiles.h"
#include "tools/analysis/tree/sums.h"
#include "tools/analysis/views/names.h"

namespace arcprof::analysis {

class BuildRuns {
 public:
  struct Part : Sum {
    Values own;                                             // of the function's sites
    std::array<double, kPercentiles.size()> percentiles{};  // 0 if unknown
  };
  struct Run {
    List<FunctionId, Part> of_function;  // shorter than `functions` if later runs found more
    Part whole;
    double processes = 0;
    double unfinished = 0;  // processes
  };
  // Runs with one command line repeat each other. Different commands add up.
  struct Command {
    std::vector<Run> runs;
    Tree frames;  // summed over its runs
    PathMerger paths;
  };

  BuildRuns(std::string given_path, bool keep_frames)
      : path(std::move(given_path)), keep_frames_(keep_frames) {}

  // One run. Throws Error if the filter leaves nothing of it.
  void add(Reading reading, const Filter& filter = {});

  // Over the runs of each command, and summed over the commands.
  [[nodiscard]] Spread spread_of(const std::function<double(const Run&)>& figure) const;
  [[nodiscard]] bool all_have(std::string_view metric) const;

  std::string path;
  profile::Metrics metrics;
  std::map<MetricId, std::size_t> runs_with;  // for each metric that a user can see
  std::size_t runs = 0;
  Filtered filtered;  // its first run
  std::vector<BuiltFunction> functions;
  std::map<std::string, Command> commands;
  std::multimap<FunctionId, Site> sites;                     // of the first run of each command
  std::map<std::pair<FunctionId, FunctionId>, double> arcs;  // their calls, by caller and callee
  std::set<std::string> programs;                            // as stable objects
  std::set<std::string> hosts;
  std::set<std::string> compilers;
  std::set<profile::Mode> modes;
  bool windowed = false;
  double samples = 0;
  double running_ns = 0;  // before any filter
  std::vector<std::string> warnings;
  std::set<std::string> flaws;  // each completes a sentence that starts with the path

 private:
  List<FunctionId, FunctionId> add_functions(const Reading& run);
  void add_processes(const Reading& reading, Run& run);

  bool keep_frames_;
  std::map<BuiltFunction, FunctionId> function_ids_;
};

// Indices into the two sides' functions.
std::vector<Match> match_sides(const BuildRuns& before, const BuildRuns& after);

// As the report would name them, if all were in one profile.
std::vector<std::string> name_built_functions(const std::vector<BuiltFunction>& functions,
                                              NameLength length);

}  // namespace arcprof::analysis
