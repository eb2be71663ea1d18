#include "tools/formats/export/folded.h"

#include "tools/analysis/views/stack_tree.h"
#include "tools/formats/common/text.h"
#include "tools/support/error.h"

namespace arcprof::formats {
namespace {

using analysis::Stack;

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

// A string that doubled its way there would need twice the memory.
std::size_t largest_size(const std::vector<Stack>& stacks, const std::vector<std::string>& frames) {
  constexpr std::size_t kLongestEnd = 32;
  std::vector<std::size_t> path_sizes(stacks.size());
  std::size_t size = 0;
  for (Id id = 1; id < stacks.size(); ++id) {
    const Stack& stack = stacks[id];
    path_sizes[id] = path_sizes[stack.parent] + frames[stack.vertex].size() + 1;
    for (const double ns : {stack.running_ns, stack.wait_ns}) {
      if (ns > 0) size += path_sizes[id] + kLongestEnd;
    }
  }
  return size;
}

}  // namespace

std::string folded(const Results& results, analysis::NameLength length) {
  std::vector<std::string> frames = distinct_names(results, length);
  for (std::string& name : frames) name = frame(name);
  const std::vector<Stack> stacks = analysis::merge_stacks(results.tree, results.graph);

  std::string text;
  const std::size_t size = largest_size(stacks, frames);
  if (size > kLargestText) {
    throw Error(
        "the folded stacks would take over 4 GB, since each line repeats its callers. Choose a "
        "part with --focus or --hide, or export html or callgrind");
  }
  text.reserve(size);
  std::string path;
  const auto add_line = [&](std::string_view leaf, double ns) {
    if (whole_ns(ns) == 0) return;
    text.append(path).append(leaf).append(" ").append(std::to_string(whole_ns(ns))).append("\n");
  };
  std::vector<std::pair<Id, std::size_t>> pending{{0, 0}};  // with the length of its parent's path
  while (!pending.empty()) {
    const Stack& stack = stacks[pending.back().first];
    path.resize(pending.back().second);
    pending.pop_back();
    if (stack.vertex != kNone) {
      path.append(path.empty() ? "" : ";").append(frames[stack.vertex]);
      add_line("", stack.running_ns);
      // A recorded run's waits already stand under that name.
      add_line(frames[stack.vertex] == "[waiting]" ? "" : ";[waiting]", stack.wait_ns);
    }
    for (Id i = stack.children; i-- > 0;) pending.emplace_back(stack.first_child + i, path.size());
  }
  return text;
}

}  // namespace arcprof::formats
