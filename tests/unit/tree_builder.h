// Builds call trees with known times, for testing what is derived from them.
#pragma once

#include <optional>
#include <string>

#include "names/names.h"
#include "tools/formats/common/results.h"

namespace arcprof::test {

using analysis::NodeId;
using profile::FunctionId;
using profile::Id;
using profile::kElapsed;
using profile::kNone;
using profile::kRunning;
using profile::kWaiting;
using profile::ObjectId;

inline constexpr double kMs = 1e6;
inline constexpr ObjectId kApp{0};
inline constexpr ObjectId kLibrary{1};  // instrumented
inline constexpr ObjectId kVendor{2};   // not instrumented
inline constexpr ObjectId kLibc{3};

struct TreeBuilder {
  TreeBuilder() {
    profile.objects = {{"/x/app", true},
                       {"/x/libfoo.so", true},
                       {"/x/libvendor.so", false},
                       {"/lib/libc.so.6", false}};
    start_process();
  }

  // The nodes that follow are in its only thread.
  profile::Process& start_process() {
    profile.processes.emplace_back().program = "/x/app";
    profile.threads.emplace_back().process = profile.processes.last_id();
    tree.overhead_ns.push_back(0);
    return profile.processes.back();
  }

  FunctionId function(const std::string& symbol, ObjectId object = kApp,
                      const std::string& file = "") {
    profile::Function& added = profile.functions.emplace_back();
    added.name = names::full_name(symbol);
    added.symbol = symbol;
    added.object = object;
    added.file = file;
    added.line = file.empty() ? 0 : 1;
    added.instrumented = object != kNone && profile.objects[object].instrumented;
    return profile.functions.last_id();
  }

  profile::LocationId location(const profile::Location& frames) {
    return profile.locations.add(frames);
  }

  // Adds a node. The Call to it and its Line have the node's index.
  NodeId call(NodeId parent, FunctionId callee, std::optional<std::uint64_t> count,
              double elapsed_ns, double wait_ns = 0) {
    const NodeId id = tree.add_node(profile.threads.last_id(), parent, callee);
    tree.calls.push_back({.caller = parent, .callee = id, .count = count});
    tree.lines.push_back({.node = id});
    add(id, kRunning, elapsed_ns - wait_ns);
    add(id, kWaiting, wait_ns);
    return id;
  }

  void add(NodeId node, profile::MetricId metric, double value) {
    tree.line_values.add(analysis::LineId(Id{node}), metric, value);
  }

  analysis::Line& line_of(NodeId node) { return tree.lines[Id{node}]; }

  [[nodiscard]] formats::Results finish(const analysis::Filter& filter = {}) const {
    analysis::CallTree derived = tree;
    analysis::derive(derived);
    for (const NodeId id : derived.nodes.ids()) {
      if (derived.nodes[id].outermost())
        derived.calls[id].weight_ns = derived.total.at(id, kElapsed);
    }
    return {profile, derived, filter};
  }

  profile::Profile profile;
  analysis::CallTree tree;
};

}  // namespace arcprof::test
