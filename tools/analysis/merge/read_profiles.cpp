#include "tools/analysis/merge/read_profiles.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <optional>
#include <tuple>

#include "tools/analysis/merge/duplicate_inputs.h"
#include "tools/analysis/merge/merged_file.h"
#include "tools/analysis/tree/confidence.h"
#include "tools/profile/load/diagnose.h"
#include "tools/profile/load/loader.h"
#include "tools/profile/load/sampled_run.h"
#include "tools/support/error.h"

namespace arcprof::analysis {
namespace {

using profile::Process;
using std::filesystem::path;

class Reader {
 public:
  explicit Reader(const profile::LoadOptions& options)
      : options_(options), loader_(options), profile_(loader_.profile()) {}

  void add_recorded(const std::vector<path>& files) {
    for (const path& file : files) {
      if (options_.on_file) options_.on_file(file);
      loader_.add(file, faults_);
    }
    if (profile_.processes.empty()) return;
    const std::vector<Id> outside = loader_.name_outside();
    profile::find_execs(profile_.processes);
    profile::diagnose(profile_);
    faults_.binaries = loader_.binary_warnings();
    tree_ = attribute_time(profile_, outside);
    samples_ = count_samples(profile_);
    for (const Process& process : profile_.processes) overlaps_.add_recorded(process);
    cpu_ns_ = profile::cpu_times(profile_);
  }

  void add_merged(const std::vector<path>& files) {
    for (const Call& call : tree_.calls) add_calls(calls_, call.count.value_or(0));
    untimed_ns_ = longest_untimed_ns(tree_, profile_.functions.size());
    for (std::size_t number = 0; number < files.size(); ++number) add_merged(files[number], number);
    drop_doubtful_slowest_calls(tree_, untimed_ns_);
    add_merged_warnings();
  }

  Reading finish() && {
    const bool damaged = !faults_.damage.empty() || !faults_.refusals.empty();
    overlapping_ = overlapping_ || overlaps_.any();
    if (overlapping_) profile_.warnings.emplace_back(kOverlapWarning);
    profile::warn_of_unrecorded_children(profile_, cpu_ns_);
    profile::add_faults(profile_, std::move(faults_));
    tree_.warnings = profile_.warnings;
    doubt_samples(profile_, samples_, tree_);
    return {std::move(profile_), std::move(tree_), damaged, overlapping_};
  }

 private:
  void add_merged(const path& file, std::size_t number) {
    if (options_.on_file) options_.on_file(file);
    std::optional<MergedReader> reader;
    try {
      reader.emplace(file, loader_.catalog());
    } catch (const Error& error) {
      faults_.refusals.emplace_back(error.what());
      return;
    }
    std::vector<MergedProcess> processes;
    reader->read_rest([&](MergedProcess process) { processes.push_back(std::move(process)); },
                      [&](MergedWarning warning) { keep(std::move(warning)); });
    // They were written in the order in which the cores got to them.
    std::ranges::sort(processes, {}, [](const MergedProcess& merged) {
      return std::tie(merged.process.start_unix_ns, merged.process.host, merged.process.pid,
                      merged.process.rank);
    });
    std::map<std::string, Id> first_of_program;
    for (MergedProcess& merged : processes) {
      first_of_program.try_emplace(merged.process.program, profile_.processes.size());
      overlaps_.add_merged(merged.process, number);
      add_process(std::move(merged));
    }
    add_tree(std::move(reader->tree()), first_of_program);
  }

  void add_process(MergedProcess merged) {
    const auto id = static_cast<Id>(profile_.processes.size());
    samples_ += merged.samples;
    cpu_ns_.push_back(merged.cpu_ns);
    if (!merged.ending_warning.empty()) endings_.emplace_back(id, std::move(merged.ending_warning));
    merged.figures.process = id;
    if (merged.process.rank) tree_.merged_ranks.push_back(std::move(merged.figures));
    profile_.processes.push_back(std::move(merged.process));
  }

  void add_tree(SummedTree summed, const std::map<std::string, Id>& first_of_program) {
    for (const SummedTree::Call& call : summed.calls) add_calls(calls_, call.count);
    for (const SummedTree::Thread& each : summed.threads) {
      profile::Thread& thread = profile_.threads.emplace_back();
      thread.process = first_of_program.at(each.program);
      thread.name = each.name;
      thread.pooled = each.pooled;
    }

    untimed_ns_.resize(profile_.functions.size());
    for (const SummedTree::Node& node : summed.nodes) {
      untimed_ns_[node.function] =
          std::max(untimed_ns_[node.function], static_cast<double>(node.longest_untimed_ns));
    }
    append(std::move(summed), profile_.functions.size(), tree_);
  }

  void keep(MergedWarning warning) {
    switch (warning.kind) {
      case MergedWarning::Kind::kDamage:
        return faults_.damage.push_back(std::move(warning.text));
      case MergedWarning::Kind::kRefusal:
        return faults_.refusals.push_back(std::move(warning.text));
      case MergedWarning::Kind::kBinary:
        return faults_.binaries.push_back(std::move(warning.text));
      case MergedWarning::Kind::kOverlap:
        overlapping_ = true;
        return;
      case MergedWarning::Kind::kOther:
        ++others_[warning.text];
    }
  }

  void add_merged_warnings() {
    for (auto* sentences : {&faults_.damage, &faults_.refusals, &faults_.binaries})
      std::ranges::sort(*sentences);
    faults_.binaries.erase(std::ranges::unique(faults_.binaries).begin(), faults_.binaries.end());

    std::vector<std::string> sentences;
    sentences.reserve(others_.size());
    for (const auto& [text, times] : others_)
      sentences.push_back(times == 1 ? text : fmt::format("{} (In {} files.)", text, times));
    profile::add_some(profile_.warnings, sentences, "warnings were merged");

    sentences.clear();
    profile::find_execs(profile_.processes);
    for (auto& [process, text] : endings_) {
      if (profile_.processes[process].ending != profile::Ending::kExec)
        sentences.push_back(std::move(text));
    }
    profile::add_some(profile_.warnings, sentences,
                      "processes did not end normally, or were still running");
  }

  const profile::LoadOptions& options_;
  profile::Loader loader_;
  profile::Profile& profile_;
  CallTree tree_;
  profile::Faults faults_;
  std::uint64_t samples_ = 0;
  std::vector<double> cpu_ns_;  // by process
  Overlaps overlaps_;
  bool overlapping_ = false;

  // Only with merged files.
  std::uint64_t calls_ = 0;
  std::vector<double> untimed_ns_;  // by function
  std::vector<std::pair<Id, std::string>> endings_;
  std::map<std::string, std::size_t> others_;  // how often each was given
};

}  // namespace

Reading read_profiles(const std::vector<path>& files, const profile::LoadOptions& options) {
  std::vector<path> recorded;
  std::vector<path> merged;
  for (const path& file : files) (profile::is_merged(file) ? merged : recorded).push_back(file);

  // Merged files have lines, which are part of what tells uninstrumented functions apart.
  profile::LoadOptions chosen = options;
  chosen.lines = options.lines || !merged.empty();
  Reader reader(chosen);
  reader.add_recorded(recorded);
  if (!merged.empty()) reader.add_merged(merged);
  return std::move(reader).finish();
}

}  // namespace arcprof::analysis
