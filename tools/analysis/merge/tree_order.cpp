#include "tools/analysis/merge/tree_order.h"

#include <algorithm>
#include <numeric>
#include <tuple>

namespace arcprof::analysis {
namespace {

std::vector<Id> all_ids(std::size_t count) {
  std::vector<Id> ids(count);
  std::iota(ids.begin(), ids.end(), Id{0});
  return ids;
}

// For each id, how many come before it.
template <typename Less>
std::vector<Id> places(std::size_t count, Less less) {
  std::vector<Id> order = all_ids(count);
  std::ranges::sort(order, less);
  std::vector<Id> place_of(count);
  for (Id place = 0; place < count; ++place) place_of[order[place]] = place;
  return place_of;
}

std::vector<Id> place_functions(const profile::Catalog& catalog) {
  const profile::Profile& profile = catalog.profile();
  const auto key = [&](Id id) {
    const profile::Function& function = profile.functions[id];
    return std::pair(std::tie(function.symbol, profile.objects[function.object].path, function.file,
                              function.instrumented, function.region),
                     catalog.variant_of(id));
  };
  return places(profile.functions.size(), [&](Id a, Id b) { return key(a) < key(b); });
}

std::vector<Id> place_locations(const std::vector<profile::Location>& locations) {
  const auto key = [](const profile::SourceFrame& frame) {
    return std::tie(frame.line, frame.file, frame.function);
  };
  return places(locations.size(), [&](Id a, Id b) {
    return std::ranges::lexicographical_compare(locations[a], locations[b], {}, key, key);
  });
}

// These two return the new ids.
std::vector<Id> sort_threads(std::vector<SummedTree::Thread>& threads) {
  std::vector<Id> new_ids = places(threads.size(), [&](Id a, Id b) {
    return std::tie(threads[a].program, threads[a].name) <
           std::tie(threads[b].program, threads[b].name);
  });
  std::vector<SummedTree::Thread> sorted(threads.size());
  for (Id id = 0; id < threads.size(); ++id) sorted[new_ids[id]] = std::move(threads[id]);
  threads = std::move(sorted);
  return new_ids;
}

// Level by level, since a node's place depends on its parent's.
std::vector<Id> sort_nodes(std::vector<SummedTree::Node>& nodes, const std::vector<Id>& functions) {
  std::vector<Id> depths;
  depths.reserve(nodes.size());
  for (const SummedTree::Node& node : nodes)
    depths.push_back(node.parent == kNone ? 0 : depths[node.parent] + 1);
  std::vector<Id> order = all_ids(nodes.size());
  std::ranges::sort(order, {}, [&](Id id) { return depths[id]; });

  std::vector<Id> new_ids(nodes.size());
  std::vector<SummedTree::Node> sorted;
  sorted.reserve(nodes.size());
  for (auto begin = order.begin(); begin != order.end();) {
    const auto end =
        std::find_if(begin, order.end(), [&](Id id) { return depths[id] != depths[*begin]; });
    std::ranges::sort(begin, end, {}, [&](Id id) {
      return std::tuple(renumber(new_ids, nodes[id].parent), nodes[id].thread,
                        functions[nodes[id].function]);
    });
    for (; begin != end; ++begin) {
      new_ids[*begin] = static_cast<Id>(sorted.size());
      sorted.push_back(nodes[*begin]);
      sorted.back().parent = renumber(new_ids, sorted.back().parent);
    }
  }
  nodes = std::move(sorted);
  return new_ids;
}

}  // namespace

void sort(SummedTree& tree, const profile::Catalog& catalog) {
  const std::vector<Id> threads = sort_threads(tree.threads);
  for (SummedTree::Node& node : tree.nodes) node.thread = threads[node.thread];
  const std::vector<Id> nodes = sort_nodes(tree.nodes, place_functions(catalog));
  for (SummedTree::Line& line : tree.lines) line.node = nodes[line.node];
  for (SummedTree::Call& call : tree.calls) {
    call.caller = renumber(nodes, call.caller);
    call.callee = nodes[call.callee];
  }
  const std::vector<Id> locations = place_locations(catalog.profile().locations);
  std::ranges::sort(tree.lines, {}, [&](const SummedTree::Line& line) {
    return std::pair(line.node, renumber(locations, line.location));
  });
  std::ranges::sort(tree.calls, {}, [&](const SummedTree::Call& call) {
    return std::tuple(call.callee, call.caller, renumber(locations, call.site));
  });
}

}  // namespace arcprof::analysis
