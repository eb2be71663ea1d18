#include "tools/analysis/merge/merge.h"

#include <fmt/core.h>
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
#include "tools/analysis/merge/tree_order.h"
#include "tools/analysis/tree/confidence.h"
#include "tools/profile/load/diagnose.h"
#include "tools/profile/load/loader.h"
#include "tools/profile/load/sampled_run.h"
#include "tools/support/error.h"

namespace arcprof::analysis {
namespace {

using std::filesystem::path;
using WarningKind = MergedWarning::Kind;

constexpr std::size_t kMostWarningsReturned = 10;

// A scheduler grants cores by the affinity mask.
std::size_t usable_cores() {
  cpu_set_t cores;
  if (sched_getaffinity(0, sizeof cores, &cores) == 0) return CPU_COUNT(&cores);
  return std::max(1U, std::thread::hardware_concurrency());
}

// What the workers share, under `mutex`.
struct Shared {
  explicit Shared(const profile::Sink& sink) : writer(sink) {}

  void warn(const MergedWarning& warning) {
    const bool once = warning.kind == WarningKind::kBinary || warning.kind == WarningKind::kOverlap;
    if (once && !said.insert(warning.text).second) return;
    writer.add(warning);
    if (warning.kind == WarningKind::kOther) return;
    if (warning.kind == WarningKind::kRefusal && first_refusal.empty())
      first_refusal = warning.text;
    if (++faults > kMostWarningsReturned) return;
    warnings.push_back((warning.kind == WarningKind::kRefusal ? profile::kLeftOut : "") +
                       warning.text);
  }

  std::mutex mutex;
  std::size_t next_file = 0;
  std::exception_ptr failure;
  profile::Profile names;
  profile::Catalog catalog{names};
  MergedWriter writer;
  std::size_t processes = 0;
  Overlaps overlaps;
  std::set<std::string> said;
  std::size_t faults = 0;
  std::vector<std::string> warnings;
  std::string first_refusal;
};

// Sums the files that it takes. Its loader has its own ids, so that reading needs no lock.
class Worker {
 public:
  Worker(Shared& shared, const profile::LoadOptions& options) : shared_(shared), loader_(options) {}

  void add(const path& file, std::size_t number) {
    if (profile::is_merged(file)) {
      add_merged(file, number);
    } else {
      add_recorded(file);
    }
  }

  SummedTree finish() && {
    warn(WarningKind::kBinary, loader_.binary_warnings());
    return std::move(sum_).take();
  }

 private:
  void add_recorded(const path& file) {
    profile::Faults faults;
    const bool read = loader_.add(file, faults);
    warn(WarningKind::kDamage, faults.damage);
    warn(WarningKind::kRefusal, faults.refusals);
    if (!read) return;
    loader_.name_outside();
    const profile::Profile& profile = loader_.profile();
    const CallTree tree = attribute_time(profile);
    SummedTree summed = summable(profile, tree);
    add_tree(summed);

    MergedProcess merged{profile.processes[0],
                         count_samples(profile),
                         profile::cpu_times(profile)[0],
                         diagnose(),
                         {}};
    for (ProcessFigures& figures : measure_ranks(profile, tree))
      merged.figures = std::move(figures);
    add_process(std::move(merged), std::nullopt);
    loader_.forget_processes();
  }

  // Passes on the warnings about the one process, except that about its ending, which it returns.
  std::string diagnose() {
    profile::Profile& profile = loader_.profile();
    const profile::Ending ending =
        std::exchange(profile.processes[0].ending, profile::Ending::kNormal);
    profile::diagnose(profile);
    const std::vector<std::string> others = std::exchange(profile.warnings, {});
    warn(WarningKind::kOther, others);

    profile.processes[0].ending = ending;
    profile::diagnose(profile);
    std::string about_ending;
    for (const std::string& warning : profile.warnings) {
      if (std::ranges::count(others, warning) == 0)
        about_ending += (about_ending.empty() ? "" : " ") + warning;
    }
    return about_ending;
  }

  void add_merged(const path& file, std::size_t number) {
    std::optional<MergedReader> reader;
    try {
      reader.emplace(file, loader_.catalog());
    } catch (const Error& error) {
      warn(WarningKind::kRefusal, {error.what()});
      return;
    }
    add_tree(reader->tree());
    reader->read_rest([&](MergedProcess process) { add_process(std::move(process), number); },
                      [&](const MergedWarning& warning) { warn(warning.kind, {warning.text}); });
  }

  void add_tree(SummedTree& tree) {
    share_new_names();
    renumber(tree, shared_ids_);
    sum_.add(tree);
  }

  void share_new_names() {
    const profile::Profile& own = loader_.profile();
    const std::scoped_lock lock(shared_.mutex);
    for (Id id = shared_ids_.functions.size(); id < own.functions.size(); ++id) {
      profile::Function function = own.functions[id];
      function.object = shared_.catalog.object(own.objects[function.object].path);
      shared_ids_.functions.push_back(
          shared_.catalog.function(std::move(function), loader_.catalog().variant_of(id)));
    }
    for (Id id = 0; id < own.functions.size(); ++id) {  // a later build may have moved it
      std::uint32_t& line = shared_.names.functions[shared_ids_.functions[id]].line;
      line = std::min(line, own.functions[id].line);
    }
    for (Id id = shared_ids_.locations.size(); id < own.locations.size(); ++id)
      shared_ids_.locations.push_back(shared_.catalog.location(own.locations[id]));
  }

  void add_process(MergedProcess merged, std::optional<std::size_t> merged_file) {
    for (FunctionFigures& figures : merged.figures.functions)
      figures.function = shared_ids_.functions[figures.function];
    const std::scoped_lock lock(shared_.mutex);
    shared_.writer.add(merged);
    ++shared_.processes;
    if (merged_file) {
      shared_.overlaps.add_merged(merged.process, *merged_file);
    } else {
      shared_.overlaps.add_recorded(merged.process);
    }
  }

  void warn(WarningKind kind, const std::vector<std::string>& warnings) {
    for (const std::string& warning : warnings) {
      const std::scoped_lock lock(shared_.mutex);
      shared_.warn({kind, warning});
    }
  }

  Shared& shared_;
  profile::Loader loader_;
  Renumbering shared_ids_;
  TreeSum sum_;
};

// Takes files until none is left, or some worker has failed.
void work(Shared& shared, const std::vector<path>& files, const profile::LoadOptions& options,
          SummedTree& sum) noexcept {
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

SummedTree sum_in_parallel(Shared& shared, const std::vector<path>& files,
                           const profile::LoadOptions& options) {
  std::vector<SummedTree> sums(std::clamp<std::size_t>(files.size(), 1, usable_cores()));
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
  for (SummedTree& sum : sums) all.add(std::exchange(sum, {}));
  return std::move(all).take();
}

}  // namespace

std::vector<std::string> merge(const std::vector<path>& files, const profile::LoadOptions& options,
                               const profile::Sink& sink) {
  Shared shared(sink);
  SummedTree tree = sum_in_parallel(shared, files, options);
  if (shared.processes == 0)
    throw Error(files.empty() ? "no profile was named." : shared.first_refusal);
  if (shared.overlaps.any()) shared.warn({WarningKind::kOverlap, kOverlapWarning});
  if (shared.faults > kMostWarningsReturned) {
    shared.warnings.push_back(
        fmt::format("{} more files have faults.", shared.faults - kMostWarningsReturned));
  }
  sort(tree, shared.catalog);
  shared.writer.finish(shared.catalog, tree);
  return std::move(shared.warnings);
}

}  // namespace arcprof::analysis
