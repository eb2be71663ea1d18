// What changed between the runs of two builds. Every figure is for one run. Names come from the
// user's program, and may hold any bytes.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "tools/analysis/filter/filter.h"
#include "tools/analysis/tree/tree.h"
#include "tools/analysis/views/latency.h"
#include "tools/analysis/views/sites.h"

namespace arcprof::analysis {

// One figure over repeated runs.
struct Spread {
  double least = 0;
  double median = 0;
  double most = 0;
};

// Indexed like Comparison::metrics.
struct RunFigures {
  List<MetricId, Spread> self;
  List<MetricId, Spread> total;
  bool counted = false;    // otherwise it was only sampled
  bool estimated = false;  // the times rest on samples
  Spread library_calls{};  // of an uninstrumented function, from instrumented ones
  // Of the duration of its calls, like kPercentiles. None unless every run knows it.
  std::array<std::optional<Spread>, kPercentiles.size()> percentiles{};
  double self_error_ns = 0;  // the error bars of the running time in a typical run
  double total_error_ns = 0;
  // For the metrics after the standard ones: what the function's sites have, and those sites in the
  // first run of each command.
  List<MetricId, Spread> own{};
  std::vector<Site> sites{};

  [[nodiscard]] std::optional<Spread> calls() const {
    return counted ? std::optional(self[kCalls]) : std::nullopt;
  }
};

using Figure = List<MetricId, Spread> RunFigures::*;

struct ComparedFunction {
  std::string name;    // distinct within its object
  std::string symbol;  // without the compiler's suffixes
  std::string object;  // a base name
  std::string file;
  std::optional<RunFigures> before;            // none if it is new
  std::optional<RunFigures> after;             // none if it has vanished
  std::map<FunctionId, double> added_calls{};  // by caller, in the first run of each command
  std::string full_name{};                     // demangled
};

struct ComparedSide {
  std::string path;      // as the user gave it
  std::size_t runs = 0;  // of the command that has the fewest
  std::vector<std::string> commands;
  std::string compilers;          // as a list in words; empty if unknown
  std::set<std::string> metrics;  // those that all its runs have
  RunFigures whole;
  double sample_interval_ns = 0;  // 0 without samples
  // For Comparison::frames: means over the runs, so that totals are sums of self values.
  Columns<NodeId> self;
  Columns<NodeId> total;
};

struct Comparison {
  ComparedSide before;
  ComparedSide after;
  profile::Metrics metrics;
  std::vector<MetricId> shown;                   // those that both sides have
  MetricId metric = kRunning;                    // the one that is compared
  Filtered filtered;                             // as in the first run of the new build
  List<FunctionId, ComparedFunction> functions;  // the largest change in its self value first
  Tree frames;  // the calling contexts of both sides, over all threads; empty unless asked for
  std::vector<std::string> warnings;        // whole sentences, like the next two
  std::vector<std::string> obstacles;       // why neither counts nor times can be judged
  std::vector<std::string> time_obstacles;  // why times cannot
};

}  // namespace arcprof::analysis
