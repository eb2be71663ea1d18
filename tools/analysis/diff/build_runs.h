// One side of a comparison: the runs of one build, each summed by function.
#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <tuple>
#include <vector>

#include "tools/analysis/diff/comparison.h"
#include "tools/analysis/diff/matching.h"
#include "tools/analysis/merge/read_profiles.h"

namespace arcprof::analysis {

class BuildRuns {
 public:
  struct Figures {
    double calls = 0;
    double self_ns = 0;
    double total_ns = 0;
    double total_running_ns = 0;
    bool estimated = false;
  };
  struct Run {
    std::vector<Figures> of_function;  // shorter than `functions` if later runs found more
    Figures whole;
    double processes = 0;
    double unfinished = 0;  // processes
  };
  // Runs with one command line repeat each other. Different commands add up.
  struct Command {
    std::vector<Run> runs;
    std::vector<ComparedFrame> frames;  // with the sums over its runs in `before`
    std::map<std::pair<Id, Id>, Id> frame_ids;
  };

  BuildRuns(std::string given_path, bool keep_frames)
      : path(std::move(given_path)), keep_frames_(keep_frames) {}

  void add(const Reading& reading);  // one run

  std::string path;
  std::vector<BuiltFunction> functions;
  std::map<std::string, Command> commands;
  std::set<std::string> programs;  // as stable objects
  std::set<std::string> hosts;
  std::set<profile::Mode> modes;
  bool windowed = false;
  double samples = 0;
  double running_ns = 0;
  std::vector<std::string> warnings;
  std::set<std::string> flaws;  // each completes a sentence that starts with the path

 private:
  std::vector<Id> add_functions(const Reading& run);
  void add_processes(const Reading& reading, Run& run);

  bool keep_frames_;
  std::map<BuiltFunction, Id> function_ids_;
};

}  // namespace arcprof::analysis
