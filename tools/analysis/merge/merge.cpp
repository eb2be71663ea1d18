#include "tools/analysis/merge/merge.h"

#include <sched.h>

#include <algorithm>
#include <exception>
#include <mutex>
#include <optional>
#include <set>
#include <system_error>
#include <thread>

#include "tools/analysis/merge/duplicate_inputs.h"
#include "tools/analysis/merge/merged_file.h"
#include "tools/analysis/merge/ranks.h"
#include "tools/analysis/tree/build_tree.h"
#include "tools/analysis/tree/confidence.h"
#include "tools/profile/load/diagnose.h"
#include "tools/profile/load/loader.h"
#include "tools/profile/load/sampled_run.h"
#include "tools/profile/model/unmatched_names.h"
#include "tools/support/error.h"

namespace arcprof::analysis {
namespace {

using profile::Warning;
using std::filesystem::path;

// A scheduler grants cores by the affinity mask.
std::size_t usable_cores() {
  cpu_set_t cores;
  if (sched_getaffinity(0, sizeof cores, &cores) == 0) return CPU_COUNT(&cores);
  return std::max(1U, std::thread::hardware_concurrency());
}

// What the workers share, under `mutex`.
struct Shared {
  explicit Shared(const profile::Sink& sink) : writer(sink) {}

  void warn(const Warning& warning) {
    // Each worker misses the same binaries, and each merged file may say that it counts twice.
    const bool once = warning.kind == Warning::Kind::kMissingBinary ||
                      warning.kind == Warning::Kind::kCountedTwice;
    if (once && !said.insert(warning.text).second) return;
    writer.add(warning);
    if (warning.kind != Warning::Kind::kOther) all.warnings.push_back(warning);
  }

  std::mutex mutex;
  std::size_t next_file = 0;
  std::exception_ptr failure;
  profile::Profile all;  // only names, and warnings about files
  profile::Interner names{all};
  MergedWriter writer;
  std::size_t processes = 0;
  DuplicateInputs duplicates;
  std::set<std::string> said;
};

// Sums the files that it takes. Its loader has its own ids, so that reading needs no lock.
class Worker {
 public:
  Worker(Shared& shared, const profile::LoadOptions& options)
      : shared_(shared), loader_(options), profile_(loader_.profile()) {}

  void add(const path& file, std::size_t number) {
    if (profile::is_merged(file)) {
      add_merged(file, number);
    } else {
      loader_.add(file, [&] {
        add_recorded();
        start_afresh();
      });
    }
    start_afresh();
  }

  MergedTree finish() && {
    loader_.warn_of_binaries();
    pass_on_warnings();
    return std::move(sum_).take();
  }

 private:
  void start_afresh() {
    pass_on_warnings();
    loader_.forget_processes();
  }

  void add_recorded() {
    loader_.name_outside();
    profile::diagnose(profile_);
    CallTree tree = build_call_tree(profile_);
    MergedProcess merged{
        profile_.processes[0], count_samples(profile_), profile::cpu_times(profile_)[0], "", {}};
    for (const Warning& warning : profile_.warnings) {
      if (warning.kind == Warning::Kind::kEnding) merged.ending_warning = warning.text;
    }
    for (ProcessFigures& figures : measure_ranks(profile_, tree))
      merged.figures = std::move(figures);
    add_tree(without_processes(profile_, std::move(tree)));
    add_process(std::move(merged), std::nullopt);
  }

  void add_merged(const path& file, std::size_t number) {
    std::optional<MergedReader> reader;
    try {
      reader.emplace(file, loader_.interner());
    } catch (const Error& error) {
      profile_.warnings.emplace_back(Warning::Kind::kRefusedFile, error.what());
      return;
    }
    add_tree(std::move(reader->tree()));
    reader->read_rest([&](MergedProcess process) { add_process(std::move(process), number); },
                      [&](Warning warning) { profile_.warnings.push_back(std::move(warning)); });
  }

  void add_tree(MergedTree tree) {
    share_new_names();
    shared_ids_.apply_to(tree);
    sum_.add(tree);
  }

  void share_new_names() {
    const std::scoped_lock lock(shared_.mutex);
    shared_.all.timed_names.merge(profile_.timed_names);
    shared_ids_.metrics = shared_.all.metrics.declare_all(profile_.metrics);
    for (const FunctionId id : profile_.functions.ids(shared_ids_.functions.size())) {
      profile::Function function = profile_.functions[id];
      function.object = shared_.names.object(profile_.objects[function.object].path);
      shared_ids_.functions.push_back(
          shared_.names.function(std::move(function), loader_.interner().variant_of(id)));
    }
    for (const FunctionId id : profile_.functions.ids()) {  // a later build may have moved it
      std::uint32_t& line = shared_.all.functions[shared_ids_.functions[id]].line;
      line = std::min(line, profile_.functions[id].line);
    }
    for (const LocationId id : profile_.locations.ids(shared_ids_.locations.size()))
      shared_ids_.locations.push_back(shared_.names.location(profile_.locations[id]));
  }

  void add_process(MergedProcess merged, std::optional<std::size_t> merged_file) {
    shared_ids_.apply_to(merged.figures);
    const std::scoped_lock lock(shared_.mutex);
    shared_.writer.add(merged);
    ++shared_.processes;
    if (merged_file) {
      shared_.duplicates.add_merged(merged.process, *merged_file);
    } else {
      shared_.duplicates.add_recorded(merged.process);
    }
  }

  // One about an ending stays with its process.
  void pass_on_warnings() {
    const std::scoped_lock lock(shared_.mutex);
    for (const Warning& warning : std::exchange(profile_.warnings, {})) {
      if (warning.kind != Warning::Kind::kEnding) shared_.warn(warning);
    }
  }

  Shared& shared_;
  profile::Loader loader_;
  profile::Profile& profile_;
  Renumbering shared_ids_;
  TreeSum sum_;
};

// Takes files until none is left, or some worker has failed.
void work(Shared& shared, const std::vector<path>& files, const profile::LoadOptions& options,
          MergedTree& sum) noexcept {
  const auto take = [&]() -> std::optional<std::size_t> {
    const std::scoped_lock lock(shared.mutex);
    if (shared.failure || shared.next_file == files.size()) return std::nullopt;
    if (options.on_file) options.on_file(files[shared.next_file]);
    return shared.next_file++;
  };
  try {
    Worker worker(shared, {.lines = true, .search_paths = options.search_paths});
    while (const std::optional<std::size_t> number = take()) worker.add(files[*number], *number);
    sum = std::move(worker).finish();
  } catch (...) {
    const std::scoped_lock lock(shared.mutex);
    if (!shared.failure) shared.failure = std::current_exception();
  }
}

MergedTree sum_in_parallel(Shared& shared, const std::vector<path>& files,
                           const profile::LoadOptions& options) {
  std::vector<MergedTree> sums(std::clamp<std::size_t>(files.size(), 1, usable_cores()));
  std::vector<std::jthread> helpers;
  for (std::size_t index = 1; index < sums.size(); ++index) {
    try {
      helpers.emplace_back([&, index] { work(shared, files, options, sums[index]); });
    } catch (const std::system_error&) {
      break;  // a limit on threads only makes it slower
    }
  }
  work(shared, files, options, sums[0]);
  helpers.clear();
  if (shared.failure) std::rethrow_exception(shared.failure);
  if (sums.size() == 1) return std::move(sums[0]);
  TreeSum all;
  for (MergedTree& sum : sums) all.add(std::exchange(sum, {}));
  return std::move(all).take();
}

}  // namespace

std::vector<std::string> merge(const std::vector<path>& files, const profile::LoadOptions& options,
                               const profile::Sink& sink) {
  Shared shared(sink);
  MergedTree tree = sum_in_parallel(shared, files, options);
  if (shared.processes == 0) profile::refuse_empty(shared.all);
  if (shared.duplicates.any()) shared.warn(counted_twice());
  for (const std::string& text : profile::describe_unmatched(shared.all.timed_names, shared.all))
    shared.warn(text);
  sort(tree, shared.names);
  shared.writer.finish(shared.names, tree);
  return profile::sentences_of(shared.all.warnings);
}

}  // namespace arcprof::analysis
