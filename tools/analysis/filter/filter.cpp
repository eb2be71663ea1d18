#include "tools/analysis/filter/filter.h"

#include <fmt/format.h>

#include <algorithm>

#include "tools/analysis/filter/patterns.h"
#include "tools/analysis/filter/timeline_edits.h"
#include "tools/analysis/filter/tree_edits.h"
#include "tools/profile/model/work_metrics.h"

namespace arcprof::analysis {
namespace {

using profile::Profile;
using Patterns = std::vector<std::string>;

constexpr std::size_t kThreadsOffered = 8;

std::string listed(const Patterns& patterns) {
  return fmt::format("'{}'", fmt::join(patterns, "' or '"));
}

void add_marks(std::vector<bool>& marks, const std::vector<bool>& more) {
  for (std::size_t i = 0; i < marks.size(); ++i) marks[i] = marks[i] || more[i];
}

double running_ns(const CallTree& tree) {
  double sum = 0;
  for (const NodeId id : tree.nodes.ids()) sum += tree.self.at(id, kRunning);
  return sum;
}

[[noreturn]] void refuse_thread(const Profile& profile, const std::string& pattern) {
  std::vector<std::string> offers;
  for (std::size_t i = 0; i < std::min(profile.threads.size(), kThreadsOffered); ++i) {
    const profile::Thread& thread = profile.threads[i];
    offers.push_back(thread.merged ? thread.name : fmt::format("{} ({})", thread.name, thread.tid));
  }
  if (offers.size() < profile.threads.size()) offers.emplace_back("...");
  throw Error(fmt::format("no thread matches '{}'; `arcprof report --threads` lists them: {}",
                          pattern, fmt::join(offers, ", ")));
}

class Steps {
 public:
  Steps(Profile& profile, CallTree& tree, Filtered& filtered)
      : profile_(profile), tree_(tree), filtered_(filtered), whole_ns_(running_ns(tree)) {}

  void choose_threads(const Patterns& patterns) {
    std::vector<bool>& chosen = filtered_.threads;
    chosen.resize(profile_.threads.size());
    for (const std::string& pattern : patterns) {
      const std::vector<bool> matched = match_threads(profile_, pattern);
      if (std::count(matched.begin(), matched.end(), true) == 0) refuse_thread(profile_, pattern);
      add_marks(chosen, matched);
    }
    keep_threads(tree_, chosen);
    keep_timeline_threads(profile_, chosen);

    std::uint64_t all = 0;
    std::uint64_t kept = 0;
    bool pooled = false;
    for (const ThreadId id : profile_.threads.ids()) {
      all += profile_.threads[id].pooled;
      if (!chosen[id]) continue;
      kept += profile_.threads[id].pooled;
      pooled = pooled || (profile_.threads[id].pooled > 1 && !profile_.threads[id].merged);
    }
    filtered_.notes.push_back(fmt::format("Only thread {}: {} of {}, with {}.", listed(patterns),
                                          kept, all, share_left()));
    if (pooled) {
      profile_.warnings.emplace_back(
          "Short-lived threads were recorded together, under the id and name of the last, so "
          "--thread has chosen all of such a group or none.");
    }
  }

  void focus(const Patterns& patterns) {
    const std::vector<bool> wanted = functions(patterns);
    if (!occurs(wanted)) {
      throw Error(
          fmt::format("no function{} matches --focus {}; `arcprof report --flat` lists them",
                      filtered_.threads.empty() ? "" : " of the chosen threads", listed(patterns)));
    }
    keep_stacks_through(tree_, wanted);
    keep_timeline_stacks_through(profile_, wanted);
    if (!profile::has_paths(profile_, kCalls)) forget_light_library_calls();
    filtered_.notes.push_back(
        fmt::format("Only stacks through {}, with {}. Callers above have only their calls in those "
                    "stacks, and no self time.",
                    listed(patterns), share_left()));
  }

  void hide(const Patterns& patterns) {
    std::vector<bool> hidden = functions(patterns);
    if (!occurs(hidden)) {
      profile_.warnings.emplace_back(
          fmt::format("No function matches --hide {}.", listed(patterns)));
      return;
    }
    const FunctionId stand_in(profile_.functions.size());
    profile::Function& added = profile_.functions.emplace_back();
    added.name = added.symbol = "[hidden]";
    added.placeholder = true;
    hidden.push_back(false);

    forget_line_facts(hidden);
    const FunctionId doubtful = hide_functions(tree_, hidden, stand_in);
    hide_timeline_functions(profile_, hidden);
    filtered_.notes.push_back(
        fmt::format("Functions that match {} are hidden: their time and their callees count as "
                    "their callers' own.",
                    listed(patterns)));
    if (doubtful != kNone) {
      profile_.warnings.emplace_back(fmt::format(
          "Different functions reached the hidden {} within one recursion, and the first has all "
          "of its time and callees. Self times and arcs in that recursion may be off; each "
          "function's calls and total hold.",
          profile_.functions[doubtful].name));
    }
  }

 private:
  // How often a hidden function's lines ran says nothing of the line that takes over their values.
  void forget_line_facts(const std::vector<bool>& hidden) {
    for (const std::string_view name : profile::kLineFacts) {
      const MetricId metric = profile_.metrics.find(name);
      if (metric == kNone) continue;
      std::exchange(tree_.line_values.edit(metric), {}).for_each([&](LineId id, double value) {
        if (!hidden[tree_.nodes[tree_.lines[id].node].function])
          tree_.line_values.add(id, metric, value);
      });
    }
  }

  // Only those of the chosen function itself would be left, beside the time of all below it.
  void forget_light_library_calls() {
    for (Call& call : tree_.calls) call.library_calls = 0;
    if (const MetricId metric = profile_.metrics.find(profile::kLibraryCalls); metric != kNone)
      tree_.line_values.clear(metric);
    for (profile::Process& process : profile_.processes)
      process.metrics.erase(profile::kLibraryCalls);
    derive(tree_);
    profile_.warnings.emplace_back(
        "A light build does not know the path of a call. So with --focus, only the chosen "
        "functions and their callers have counts, which are those of the whole run. Build without "
        "--light to "
        "count the calls below a function.");
  }

  [[nodiscard]] std::vector<bool> functions(const Patterns& patterns) const {
    std::vector<bool> marks(profile_.functions.size());
    for (const std::string& pattern : patterns)
      add_marks(marks, match_functions(profile_, pattern));
    return marks;
  }

  [[nodiscard]] bool occurs(const std::vector<bool>& functions) const {
    return std::ranges::any_of(tree_.nodes,
                               [&](const Node& node) { return functions[node.function]; });
  }

  [[nodiscard]] std::string share_left() const {
    return fmt::format("{:.1f}% of all running time",
                       whole_ns_ > 0 ? 100 * running_ns(tree_) / whole_ns_ : 0);
  }

  Profile& profile_;
  CallTree& tree_;
  Filtered& filtered_;
  double whole_ns_;
};

}  // namespace

Filtered apply_filter(const Filter& filter, Profile& profile, CallTree& tree) {
  Filtered filtered{.filter = filter};
  if (filter.empty()) return filtered;
  tree.merged_ranks.clear();
  Steps steps(profile, tree, filtered);
  if (!filter.threads.empty()) steps.choose_threads(filter.threads);
  if (!filter.focus.empty()) steps.focus(filter.focus);
  if (!filter.hide.empty()) steps.hide(filter.hide);

  const bool by_stack = !filter.focus.empty() || !filter.hide.empty();
  if (by_stack && std::ranges::any_of(profile.contexts, &profile::Context::overflow)) {
    profile.warnings.emplace_back(
        "Past the memory budget, a function's calls all stand under its first caller. So --focus "
        "may keep too many or too few of them, and --hide may choose the wrong caller.");
  }
  return filtered;
}

}  // namespace arcprof::analysis
