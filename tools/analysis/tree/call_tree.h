// One consistent time for each calling context, joined from clock readings and samples.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "tools/profile/model/profile.h"

namespace arcprof::analysis {

using profile::Id;
using profile::kNone;

// A function, instrumented or only sampled, in one calling context. Parents come first.
struct Node {
  Id thread = kNone;
  Id parent = kNone;    // kNone for a function called from a thread's root
  Id function = kNone;  // never kNone
  // The function is not among the node's ancestors. Its total is the sum over such nodes.
  bool outermost = true;
  double self_ns = 0;   // never negative; without the profiler's own time
  double wait_ns = 0;   // the part of self_ns spent off the CPU
  double total_ns = 0;  // self_ns over the subtree
  double total_wait_ns = 0;
  bool self_estimated = false;    // self_ns rests on samples
  bool total_estimated = false;   // total_ns does too
  bool below_resolution = false;  // timed, but its calls are too short for the clock to tell
  float site_wait_ns = 0;  // the part of wait_ns in its own calls that may block; 0 if merged
};

// Calls from one node to another, at one call site. Under recursion `callee` need not be a child of
// `caller`. Every node is the callee of at least one Call, whose count may be 0: a forked child
// inherits open frames that it never called.
struct Call {
  Id caller = kNone;  // kNone at a thread's root
  Id callee = kNone;
  Id site = kNone;                     // a profile::Location
  std::optional<std::uint64_t> count;  // none if the callee was only sampled
  double total_ns = 0;                 // 0 unless the callee is outermost
  double slowest_ns = 0;               // 0 if none returned, or an untimed call may be slower
  double slowest_at_ns = 0;            // when it began, from the start of its process
};

// A node's self time at one place. A node's entries add up to its self_ns.
struct LineTime {
  Id node = kNone;
  Id location = kNone;  // kNone for time that no sample places
  double self_ns = 0;
  double wait_ns = 0;  // the part of self_ns spent off the CPU
};

// self_ns over the thread's nodes, plus overhead_ns, is elapsed_ns.
struct ThreadTime {
  double elapsed_ns = 0;
  double overhead_ns = 0;  // the profiler's own
};

struct FunctionFigures {
  Id function = kNone;
  std::uint64_t calls = 0;
  double self_ns = 0;
  double total_ns = 0;
};

// What one process of a cluster's job did.
struct ProcessFigures {
  Id process = kNone;
  double all_ns = 0;  // over its threads
  double mpi_ns = 0;  // the part of that spent in MPI's own code
  std::vector<FunctionFigures> functions;
};

struct CallTree {
  std::vector<Node> nodes;
  std::vector<Call> calls;
  std::vector<LineTime> lines;
  std::vector<ThreadTime> threads;    // indexed like Profile::threads
  std::vector<std::string> warnings;  // the profile's, then doubts about the times
  // A merged file sums its processes' threads by program and name, into threads whose tid is 0, so
  // its nodes tell no rank. These do. Whatever changes the nodes must clear them.
  std::vector<ProcessFigures> merged_ranks{};
};

// `outside` may give each process a placeholder of its own, in place of Profile::outside.
CallTree attribute_time(const profile::Profile& profile, const std::vector<Id>& outside = {});

}  // namespace arcprof::analysis
