// Puts a merged tree in an order that depends on names alone.
#include <algorithm>
#include <tuple>

#include "tools/analysis/merge/tree_sum.h"

namespace arcprof::analysis {
namespace {

template <typename ItemId, typename Item>
std::vector<ItemId> all_ids(const List<ItemId, Item>& items) {
  std::vector<ItemId> ids;
  ids.reserve(items.size());
  for (const ItemId id : items.ids()) ids.push_back(id);
  return ids;
}

// For each item, how many come before it.
template <typename ItemId, typename Item, typename Less>
List<ItemId, ItemId> places(const List<ItemId, Item>& items, Less less) {
  std::vector<ItemId> order = all_ids(items);
  std::ranges::sort(order, less);
  List<ItemId, ItemId> place_of(items.size());
  for (const ItemId place : items.ids()) place_of[order[place]] = place;
  return place_of;
}

template <typename ItemId, typename Item>
void move_to_places(List<ItemId, Item>& items, const List<ItemId, ItemId>& place_of) {
  List<ItemId, Item> sorted(items.size());
  for (const ItemId id : items.ids()) sorted[place_of[id]] = std::move(items[id]);
  items = std::move(sorted);
}

List<FunctionId, FunctionId> place_functions(const profile::Interner& names) {
  const profile::Profile& profile = names.profile();
  const auto key = [&](FunctionId id) {
    const profile::Function& function = profile.functions[id];
    return std::pair(std::tie(function.symbol, profile.objects[function.object].path, function.file,
                              function.instrumented, function.region),
                     names.variant_of(id));
  };
  return places(profile.functions, [&](FunctionId a, FunctionId b) { return key(a) < key(b); });
}

List<LocationId, LocationId> place_locations(const profile::Profile& profile) {
  const auto key = [](const profile::SourceFrame& frame) {
    return std::tie(frame.line, frame.file, frame.function);
  };
  return places(profile.locations, [&](LocationId a, LocationId b) {
    return std::ranges::lexicographical_compare(profile.locations[a], profile.locations[b], {}, key,
                                                key);
  });
}

// Level by level, since a node's place depends on its parent's.
List<NodeId, NodeId> place_nodes(const List<NodeId, Node>& nodes,
                                 const List<FunctionId, FunctionId>& functions) {
  List<NodeId, Id> depths;
  depths.reserve(nodes.size());
  for (const Node& node : nodes)
    depths.push_back(node.parent == kNone ? 0 : depths[node.parent] + 1);
  std::vector<NodeId> order = all_ids(nodes);
  std::ranges::sort(order, {}, [&](NodeId id) { return depths[id]; });

  List<NodeId, NodeId> place_of(nodes.size());
  for (auto begin = order.begin(); begin != order.end();) {
    const auto end =
        std::find_if(begin, order.end(), [&](NodeId id) { return depths[id] != depths[*begin]; });
    std::ranges::sort(begin, end, {}, [&](NodeId id) {
      return std::tuple(place_of.translate(nodes[id].parent), nodes[id].thread,
                        functions[nodes[id].function]);
    });
    for (; begin != end; ++begin) place_of[*begin] = NodeId(begin - order.begin());
  }
  return place_of;
}

}  // namespace

void sort(MergedTree& tree, const profile::Interner& names) {
  const auto threads = places(tree.threads, [&](ThreadId a, ThreadId b) {
    return std::tie(tree.threads[a].program, tree.threads[a].name) <
           std::tie(tree.threads[b].program, tree.threads[b].name);
  });
  move_to_places(tree.threads, threads);
  move_to_places(tree.overhead_ns, threads);
  for (Node& node : tree.nodes) node.thread = threads[node.thread];

  const auto functions = place_functions(names);
  for (profile::Latency& latency : tree.latencies) latency.thread = threads[latency.thread];
  std::ranges::sort(tree.latencies, {}, [&](const profile::Latency& latency) {
    return std::pair(latency.thread, functions[latency.function]);
  });

  const auto nodes = place_nodes(tree.nodes, functions);
  move_to_places(tree.nodes, nodes);
  for (Node& node : tree.nodes) node.parent = nodes.translate(node.parent);
  for (Line& line : tree.lines) line.node = nodes[line.node];
  for (Call& call : tree.calls) {
    call.caller = nodes.translate(call.caller);
    call.callee = nodes[call.callee];
  }

  const auto locations = place_locations(names.profile());
  const auto key = [&](LineId id) {
    return std::pair(tree.lines[id].node, locations.translate(tree.lines[id].location));
  };
  const auto lines = places(tree.lines, [&](LineId a, LineId b) { return key(a) < key(b); });
  move_to_places(tree.lines, lines);
  tree.line_values.add_all(std::exchange(tree.line_values, {}),
                           [&](LineId id) { return lines[id]; });
  std::ranges::sort(tree.calls, {}, [&](const Call& call) {
    return std::tuple(call.callee, call.caller, locations.translate(call.site));
  });
}

}  // namespace arcprof::analysis
