// The call tree summed by function, over all threads and processes.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "tools/analysis/tree/call_tree.h"
#include "tools/profile/model/profile.h"

namespace arcprof::analysis {

// A function that has at least one node.
struct Vertex {
  Id function = kNone;                 // a profile::Function
  std::optional<std::uint64_t> calls;  // recursive ones included; none if only sampled
  std::uint64_t calls_to_self = 0;
  double self_ns = 0;
  double wait_ns = 0;   // the part of self_ns spent off the CPU
  double total_ns = 0;  // of the outermost activations
  bool self_estimated = false;
  bool total_estimated = false;
  bool below_resolution = false;  // most of its calls are too short for the clock
  double slowest_ns = 0;          // 0 if no timed call returned
  double slowest_at_ns = 0;
  Id cycle = kNone;
  std::vector<Id> arcs_in;
  std::vector<Id> arcs_out;

  [[nodiscard]] double running_ns() const { return self_ns - wait_ns; }
};

// All calls from one vertex to another. Only the callee's outermost activations carry time.
struct Arc {
  Id caller = kNone;  // kNone at a thread's root
  Id callee = kNone;
  std::optional<std::uint64_t> calls;  // none if only sampled
  double self_ns = 0;                  // the part of total_ns spent in the callee itself
  double total_ns = 0;
};

// Two or more functions that reach each other through counted calls.
struct Cycle {
  std::vector<Id> members;
  std::uint64_t calls_from_outside = 0;
  std::uint64_t calls_inside = 0;
  double self_ns = 0;
  double total_ns = 0;
};

struct CallGraph {
  std::vector<Vertex> vertices;
  std::vector<Arc> arcs;
  std::vector<Cycle> cycles;  // the longest total first
  std::vector<Id> vertex_of;  // indexed like Profile::functions; kNone without a node
  double running_ns = 0;
  double wait_ns = 0;
  double overhead_ns = 0;  // the profiler's own, which is in no other figure
};

CallGraph build_call_graph(const profile::Profile& profile, const CallTree& tree);

}  // namespace arcprof::analysis
