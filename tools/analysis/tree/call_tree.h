// The tree of a whole profile, with the calls between its nodes and their values by source line.
// The lines and calls are what is known. The nodes' counts and columns are derived from them, so a
// filter or a merge edits the first and derives the rest again.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "tools/analysis/tree/tree.h"

namespace arcprof::analysis {

using LineId = profile::TypedId<struct LineTag>;

// Calls from one node to another, at one call site. Under recursion `callee` need not be a child of
// `caller`. Every node is the callee of at least one Call, whose count may be 0: a forked child
// inherits open frames that it never called.
struct Call {
  NodeId caller = kNone;  // kNone at a thread's root
  NodeId callee = kNone;
  LocationId site = kNone;
  std::optional<std::uint64_t> count;  // none if the callee was only sampled
  // A node's calls divide its totals in proportion to this, their part of its elapsed time. It is 0
  // unless the callee is outermost.
  double weight_ns = 0;
  double slowest_ns = 0;            // 0 if none is known
  double slowest_at_ns = 0;         // when it began, from the start of its process
  std::uint64_t library_calls = 0;  // instead of a count, if the callee is a library's
  bool slowest_is_bound = false;    // an untimed call may have been slower
};

// A place in a node's own code. Several lines may name the same one.
struct Line {
  NodeId node = kNone;
  LocationId location = kNone;  // kNone for what no sample places
};

// What one process of a cluster's job did, with a row for each function that it ran.
struct ProcessFigures {
  ProcessId process = kNone;
  double all_ns = 0;  // over its threads
  double mpi_ns = 0;  // the part of that spent in MPI's own code
  std::vector<FunctionId> functions;
  std::vector<std::uint64_t> calls;
  Columns<Id> self;
  Columns<Id> total;
  // An older release merged it and kept only elapsed times, which stand in the column `running`.
  bool only_elapsed = false;
};

struct CallTree : Tree {
  std::vector<Call> calls;
  List<LineId, Line> lines;
  Columns<LineId> line_values;
  List<ThreadId, double> overhead_ns;       // the profiler's own time, which is in no node
  std::vector<profile::Latency> latencies;  // no filter edits them: see views/latency.h
  // A merged file sums its processes' threads by program and name, so its nodes tell no rank. These
  // do. Whatever changes the nodes must clear them.
  std::vector<ProcessFigures> merged_ranks;
};

// Gives the nodes their counts, self values and totals.
void derive(CallTree& tree);
// The two parts of that: what follows from the lines, and then what follows from the calls.
void derive_lines(CallTree& tree);
void derive_calls(CallTree& tree);

// For each call, the fraction of its callee's totals that falls to it.
std::vector<double> call_shares(const CallTree& tree);

}  // namespace arcprof::analysis
