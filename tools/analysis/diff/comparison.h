// What changed between the runs of two builds. Every figure is for one run. Names come from the
// user's program, and may hold any bytes.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "tools/profile/model/profile.h"

namespace arcprof::analysis {

// One figure over repeated runs.
struct Spread {
  double least = 0;
  double median = 0;
  double most = 0;
};

struct RunFigures {
  std::optional<Spread> calls;  // none if only sampled
  Spread self_ns;
  Spread total_ns;
  Spread total_running_ns;  // the part of total_ns spent on the CPU
  bool estimated = false;   // the times rest on samples
};

struct ComparedFunction {
  std::string name;    // distinct within its object
  std::string symbol;  // without the compiler's suffixes
  std::string object;  // a base name
  std::string file;
  std::optional<RunFigures> before;  // none if it is new
  std::optional<RunFigures> after;   // none if it has vanished
  std::string full_name{};           // demangled
};

// Means over the runs, so that a frame's total is its self time plus its children's totals.
struct FrameFigures {
  double calls = 0;  // 0 if only sampled
  double self_ns = 0;
  double total_ns = 0;
  double wait_ns = 0;  // the part of self_ns spent off the CPU
};

// A calling context of either side, over all threads. Parents come first.
struct ComparedFrame {
  profile::Id parent = profile::kNone;
  profile::Id function = profile::kNone;  // in Comparison::functions
  FrameFigures before{};
  FrameFigures after{};
};

struct ComparedSide {
  std::string path;      // as the user gave it
  std::size_t runs = 0;  // of the command that has the fewest
  std::vector<std::string> commands;
  RunFigures whole;
  double sample_interval_ns = 0;  // 0 without samples
};

struct Comparison {
  ComparedSide before;
  ComparedSide after;
  std::vector<ComparedFunction> functions;  // the largest change in self time first
  std::vector<ComparedFrame> frames;        // empty unless asked for
  std::vector<std::string> warnings;        // whole sentences, like the next two
  std::vector<std::string> obstacles;       // why neither counts nor times can be judged
  std::vector<std::string> time_obstacles;  // why times cannot
};

}  // namespace arcprof::analysis
