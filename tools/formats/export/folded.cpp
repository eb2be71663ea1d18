#include "tools/formats/common/text.h"
#include "tools/formats/export/writers.h"
#include "tools/support/error.h"

namespace arcprof::formats {
namespace {

constexpr std::size_t kLargestText = std::size_t{4} << 30;

std::string frame(const std::string& name) {
  std::string text;
  for (const char c : name) text += c == ';' ? std::string_view("\\x3b") : std::string_view(&c, 1);
  // flamegraph.pl would take the end of "phase 2" for a second count, but not with a blank after
  // it.
  const std::size_t last = text.find_last_not_of("0123456789.");
  if (last != std::string::npos && last + 1 < text.size() && text[last] == ' ') text += ' ';
  return text;
}

}  // namespace

std::string folded(const Results& results, const ExportOptions& options) {
  std::vector<std::string> frames = distinct_names(results, options.names);
  for (std::string& name : frames) name = frame(name);
  const analysis::Tree tree = analysis::merge_threads(results.tree);
  const auto frame_of = [&](NodeId id) -> const std::string& {
    return frames[results.graph.vertex_of[tree.nodes[id].function]];
  };
  // Unless one metric is chosen, waiting gets a frame of its own above the running time.
  const MetricId metric = results.chosen_or(kRunning).id;
  const auto values_of = [&](NodeId id) {
    return std::pair(whole_number(tree.self.at(id, metric)),
                     results.chosen == kNone ? whole_number(tree.self.at(id, kWaiting)) : 0);
  };

  // A string that doubled its way there would need twice the memory.
  constexpr std::size_t kLongestEnd = 32;
  List<NodeId, std::size_t> path_sizes;
  std::size_t size = 0;
  for (const NodeId id : tree.nodes.ids()) {
    const NodeId parent = tree.nodes[id].parent;
    path_sizes.push_back((parent != kNone ? path_sizes[parent] + 1 : 0) + frame_of(id).size());
    const auto [value, wait_ns] = values_of(id);
    size += (path_sizes[id] + kLongestEnd) * ((value > 0 ? 1 : 0) + (wait_ns > 0 ? 1 : 0));
  }
  if (size > kLargestText) {
    throw Error(
        "the folded stacks would take over 4 GB, since each line repeats its callers. Choose a "
        "part with --focus or --hide, or export html or callgrind");
  }
  std::string text;
  text.reserve(size);
  std::string path;
  const auto add_line = [&](std::string_view leaf, std::uint64_t value) {
    if (value != 0) text.append(path).append(leaf).append(" " + std::to_string(value) + "\n");
  };
  const auto enter = [&](NodeId id) {
    const NodeId parent = tree.nodes[id].parent;
    path.resize(parent != kNone ? path_sizes[parent] : 0);
    path.append(parent != kNone ? ";" : "").append(frame_of(id));
    const auto [value, wait_ns] = values_of(id);
    add_line("", value);
    // A recorded run's waits already stand under that name.
    add_line(frame_of(id) == "[waiting]" ? "" : ";[waiting]", wait_ns);
  };
  analysis::walk_in_depth(tree, enter, [](NodeId /*left*/) {});
  return text;
}

}  // namespace arcprof::formats
