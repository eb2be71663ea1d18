#include "tools/analysis/merge/read_profiles.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <optional>
#include <tuple>

#include "tools/analysis/merge/duplicate_inputs.h"
#include "tools/analysis/merge/merged_file.h"
#include "tools/analysis/tree/build_tree.h"
#include "tools/analysis/tree/confidence.h"
#include "tools/profile/load/diagnose.h"
#include "tools/profile/load/loader.h"
#include "tools/profile/load/locks/has_locks.h"
#include "tools/profile/load/sampled_run.h"
#include "tools/profile/model/unmatched_names.h"
#include "tools/support/error.h"

namespace arcprof::analysis {
namespace {

using profile::Process;
using profile::Warning;
using std::filesystem::path;

class Reader {
 public:
  explicit Reader(const profile::LoadOptions& options)
      : options_(options), loader_(options), profile_(loader_.profile()) {}

  void add_recorded(const std::vector<path>& files) {
    for (const path& file : files) {
      if (options_.on_file) options_.on_file(file);
      loader_.add(file);
    }
    if (profile_.processes.empty()) return;
    const auto outside = loader_.name_outside();
    profile::find_execs(profile_.processes);
    profile::diagnose(profile_);
    loader_.warn_of_binaries();
    for (std::string& text : profile::describe_unmatched(profile_.timed_names, profile_))
      profile_.warnings.emplace_back(std::move(text));
    tree_ = build_call_tree(profile_, outside);
    samples_ = count_samples(profile_);
    for (const Process& process : profile_.processes) duplicates_.add_recorded(process);
    cpu_ns_ = profile::cpu_times(profile_);
  }

  void add_merged(const std::vector<path>& files) {
    for (const Call& call : tree_.calls) add_calls(calls_, call.count.value_or(0));
    for (std::size_t number = 0; number < files.size(); ++number) add_merged(files[number], number);
    derive(tree_);
    mark_doubtful_slowest_calls(tree_);
    add_merged_warnings();
  }

  Reading finish() && {
    if (profile_.processes.empty()) profile::refuse_empty(profile_);
    if (counted_twice_ || duplicates_.any()) profile_.warnings.push_back(counted_twice());
    profile::warn_of_unrecorded_children(profile_, cpu_ns_);
    warn_of_few_samples(profile_, samples_, tree_);
    check_coverage();
    return {std::move(profile_), std::move(tree_)};
  }

 private:
  void add_merged(const path& file, std::size_t number) {
    if (options_.on_file) options_.on_file(file);
    std::optional<MergedReader> reader;
    try {
      reader.emplace(file, loader_.interner());
    } catch (const Error& error) {
      profile_.warnings.emplace_back(Warning::Kind::kRefusedFile, error.what());
      return;
    }
    std::vector<MergedProcess> processes;
    reader->read_rest(
        [&](MergedProcess process) { processes.push_back(std::move(process)); },
        [&](const Warning& warning) { ++merged_warnings_[{warning.kind, warning.text}]; });
    // They were written in the order in which the cores got to them.
    std::ranges::sort(processes, {}, [](const MergedProcess& merged) {
      return std::tie(merged.process.start_unix_ns, merged.process.host, merged.process.pid,
                      merged.process.rank);
    });
    std::map<std::string, ProcessId> first_of_program;
    for (MergedProcess& merged : processes) {
      first_of_program.try_emplace(merged.process.program, profile_.processes.size());
      duplicates_.add_merged(merged.process, number);
      add_process(std::move(merged));
    }
    add_tree(std::move(reader->tree()), first_of_program);
  }

  void add_process(MergedProcess merged) {
    const ProcessId id(profile_.processes.size());
    samples_ += merged.samples;
    cpu_ns_.push_back(merged.cpu_ns);
    if (!merged.ending_warning.empty())
      endings_.emplace_back(Warning::Kind::kEnding, std::move(merged.ending_warning), id);
    merged.figures.process = id;
    if (merged.process.rank) tree_.merged_ranks.push_back(std::move(merged.figures));
    profile_.processes.push_back(std::move(merged.process));
  }

  void add_tree(MergedTree more, const std::map<std::string, ProcessId>& first_of_program) {
    for (const Call& call : more.calls) add_calls(calls_, call.count.value_or(0));
    const std::size_t first_thread = profile_.threads.size();
    for (const MergedThread& each : more.threads) {
      profile_.threads.push_back({.process = first_of_program.at(each.program),
                                  .name = each.name,
                                  .pooled = each.pooled,
                                  .merged = true});
    }
    if (first_thread == 0) {  // so that a large tree is not in memory twice
      more.merged_ranks = std::move(tree_.merged_ranks);
      tree_ = std::move(more);
      return;
    }
    const std::size_t first_node = tree_.nodes.size();
    const std::size_t first_line = tree_.lines.size();
    const auto moved = [&](NodeId id) { return id == kNone ? id : NodeId(first_node + id); };
    tree_.overhead_ns.insert(tree_.overhead_ns.end(), more.overhead_ns.begin(),
                             more.overhead_ns.end());
    for (Node& node : more.nodes) {
      node.thread = ThreadId(first_thread + node.thread);
      node.parent = moved(node.parent);
      tree_.nodes.push_back(node);
    }
    for (const Line& line : more.lines) tree_.lines.push_back({moved(line.node), line.location});
    tree_.line_values.add_all(more.line_values, [&](LineId id) { return LineId(first_line + id); });
    for (Call& call : more.calls) {
      call.caller = moved(call.caller);
      call.callee = moved(call.callee);
      tree_.calls.push_back(call);
    }
    for (profile::Latency& latency : more.latencies) {
      latency.thread = ThreadId(first_thread + latency.thread);
      tree_.latencies.push_back(std::move(latency));
    }
  }

  void add_merged_warnings() {
    using enum Warning::Kind;
    for (const Warning& warning : profile_.warnings) {
      if (warning.kind == kMissingBinary) merged_warnings_.erase({warning.kind, warning.text});
    }
    std::vector<std::string> others;
    for (const auto& [warning, files] : merged_warnings_) {
      const auto& [kind, text] = warning;
      if (kind == kCountedTwice) {
        counted_twice_ = true;
      } else if (kind == kOther) {
        others.push_back(files == 1 ? text : fmt::format("{} (In {} files.)", text, files));
      } else {
        profile_.warnings.emplace_back(kind, text);
      }
    }
    for (std::string& text : profile::first_few(std::move(others), "warnings were merged"))
      profile_.warnings.emplace_back(std::move(text));

    std::vector<std::string> endings;
    profile::find_execs(profile_.processes);
    for (Warning& ending : endings_) {
      if (profile_.processes[ending.process].ending != profile::Ending::kExec)
        endings.push_back(std::move(ending.text));
    }
    for (std::string& text : profile::first_few(
             std::move(endings), "processes did not end normally, or were still running")) {
      profile_.warnings.emplace_back(kEnding, std::move(text));
    }
  }

  // A metric that only some processes recorded must not pass for the figure of them all.
  void check_coverage() {
    const std::size_t all = profile_.processes.size();
    std::map<std::size_t, std::vector<std::string>> names;  // by their number of processes
    for (const MetricId metric : profile::shown_metrics(profile_))
      names[profile::processes_with(profile_, metric)].push_back(profile_.metrics[metric].name);
    names.erase(all);
    for (const auto& [some, lacking] : names) {
      profile_.warnings.emplace_back(
          fmt::format("Only {} of the {} processes recorded the metric{} {}, so {} too low.", some,
                      all, lacking.size() > 1 ? "s" : "", fmt::join(lacking, ", "),
                      lacking.size() > 1 ? "they are" : "it is"));
    }
    const std::size_t with_variance = profile::processes_with(profile_, profile::kRunningVariance);
    if (with_variance == all || with_variance == 0) return;
    tree_.line_values.clear(profile::kRunningVariance);
    derive(tree_);
  }

  const profile::LoadOptions& options_;
  profile::Loader loader_;
  profile::Profile& profile_;
  CallTree tree_;
  std::uint64_t samples_ = 0;
  std::vector<double> cpu_ns_;  // by process
  DuplicateInputs duplicates_;
  bool counted_twice_ = false;

  // Only with merged files.
  std::uint64_t calls_ = 0;
  std::vector<Warning> endings_;
  std::map<std::pair<Warning::Kind, std::string>, std::size_t> merged_warnings_;  // how often
};

}  // namespace

Reading read_profiles(const std::vector<path>& files, const profile::LoadOptions& options) {
  std::vector<path> recorded;
  std::vector<path> merged;
  for (const path& file : files) (profile::is_merged(file) ? merged : recorded).push_back(file);

  // Merged files have lines, which are part of what tells uninstrumented functions apart.
  profile::LoadOptions chosen = options;
  chosen.lines =
      options.lines || !merged.empty() || std::ranges::any_of(recorded, profile::has_lock_profile);
  Reader reader(chosen);
  reader.add_recorded(recorded);
  if (!merged.empty()) reader.add_merged(merged);
  return std::move(reader).finish();
}

}  // namespace arcprof::analysis
