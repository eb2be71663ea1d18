// Builds call trees with known times, for testing what is derived from them.
#pragma once

#include <optional>
#include <string>

#include "tools/formats/common/results.h"

namespace arcprof::test {

using profile::Id;
using profile::kNone;

inline constexpr double kMs = 1e6;
inline constexpr Id kApp = 0;
inline constexpr Id kLibrary = 1;  // instrumented
inline constexpr Id kVendor = 2;   // not instrumented
inline constexpr Id kLibc = 3;

struct TreeBuilder {
  TreeBuilder() {
    profile.objects = {{"/x/app", true},
                       {"/x/libfoo.so", true},
                       {"/x/libvendor.so", false},
                       {"/lib/libc.so.6", false}};
    profile.processes.emplace_back().program = "/x/app";
    profile.threads.emplace_back().process = 0;
    tree.threads.emplace_back();
  }

  Id function(const std::string& name, Id object = kApp, const std::string& file = "") {
    profile::Function& added = profile.functions.emplace_back();
    added.name = name;
    added.symbol = name.find('(') == std::string::npos ? name : "_Z" + name;
    added.object = object;
    added.file = file;
    added.line = file.empty() ? 0 : 1;
    added.instrumented = object != kNone && profile.objects[object].instrumented;
    return static_cast<Id>(profile.functions.size() - 1);
  }

  Id location(const profile::Location& frames) {
    profile.locations.push_back(frames);
    return static_cast<Id>(profile.locations.size() - 1);
  }

  // Adds a node. The Call to it and its LineTime have the node's index.
  Id call(Id parent, Id callee, std::optional<std::uint64_t> count, double self_ns,
          double wait_ns = 0) {
    const auto id = static_cast<Id>(tree.nodes.size());
    tree.nodes.push_back({.thread = 0,
                          .parent = parent,
                          .function = callee,
                          .self_ns = self_ns,
                          .wait_ns = wait_ns});
    tree.calls.push_back({.caller = parent, .callee = id, .count = count});
    tree.lines.push_back({.node = id, .self_ns = self_ns, .wait_ns = wait_ns});
    return id;
  }

  // Adds a node whose function is among its ancestors.
  Id recurse(Id parent, Id callee, std::uint64_t count, double self_ns) {
    const Id id = call(parent, callee, count, self_ns);
    tree.nodes[id].outermost = false;
    return id;
  }

  [[nodiscard]] formats::Results finish() const {
    analysis::CallTree summed = tree;
    for (std::size_t id = summed.nodes.size(); id-- > 0;) {
      analysis::Node& node = summed.nodes[id];
      node.total_ns += node.self_ns;
      node.total_wait_ns += node.wait_ns;
      summed.calls[id].total_ns = node.outermost ? node.total_ns : 0;
      if (node.parent == kNone) continue;
      summed.nodes[node.parent].total_ns += node.total_ns;
      summed.nodes[node.parent].total_wait_ns += node.total_wait_ns;
    }
    return {profile, summed};
  }

  profile::Profile profile;
  analysis::CallTree tree;
};

}  // namespace arcprof::test
