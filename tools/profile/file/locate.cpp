#include "tools/profile/file/locate.h"

#include <fmt/chrono.h>
#include <fmt/core.h>

#include <algorithm>
#include <ctime>
#include <set>

#include "arcprof/internal/format.h"
#include "tools/profile/file/merged_records.h"
#include "tools/profile/file/runs.h"
#include "tools/support/error.h"

namespace arcprof::profile {
namespace {

std::tm local_time(std::time_t time) {
  std::tm parts{};
  localtime_r(&time, &parts);
  return parts;
}

using std::filesystem::path;

constexpr char kHowToRecord[] =
    "Build the program with the flag that `arcprof flags` prints, and run it; or run it under "
    "`arcprof record`.";

void list(const path& folder, std::vector<path>& profiles, std::vector<path>& others,
          std::error_code& error) {
  for (std::filesystem::directory_iterator entry(folder, error), end; !error && entry != end;
       entry.increment(error)) {
    (entry->path().extension() == format::kExtension ? profiles : others).push_back(entry->path());
  }
}

std::vector<path> profiles_in(const path& folder) {
  std::vector<path> files;
  std::vector<path> others;
  std::error_code error;
  list(folder, files, others, error);
  if (files.empty()) {  // each run may have a folder of its own
    std::vector<path> deeper;
    std::error_code no_folder;
    for (const path& other : others) list(other, files, deeper, no_folder);
  }
  if (error == std::errc::no_such_file_or_directory) {
    throw Error(fmt::format("no profile: {} does not exist. {}", folder.string(), kHowToRecord));
  }
  if (error) throw Error(fmt::format("cannot list {}: {}.", folder.string(), error.message()));
  if (files.empty()) {
    throw Error(fmt::format("no profile: {} holds no *{} file. {}", folder.string(),
                            format::kExtension, kHowToRecord));
  }
  std::ranges::sort(files);
  return files;
}

struct Survey {
  std::vector<Image> images;
  std::vector<path> merged;
  std::vector<std::pair<path, std::string>> refused;  // with the reason
};

Survey survey(const path& folder) {
  Survey found;
  for (const path& file : profiles_in(folder)) {
    try {
      found.images.push_back(read_image(file));
    } catch (const Error& error) {
      if (is_merged(file)) {
        found.merged.push_back(file);
      } else {
        found.refused.emplace_back(file, error.what());
      }
    }
  }
  if (found.images.empty() && found.merged.empty()) throw Error(found.refused.front().second);
  return found;
}

std::vector<path> files_of(const Group& run) {
  std::vector<path> files;
  for (const Image* image : run) files.push_back(image->file);
  return files;
}

std::string describe(const Group& run) {
  const Image& first = *run.front();
  std::string text = fmt::format("{} (pid {}), started {:%Y-%m-%d %H:%M:%S}",
                                 path(first.program).filename().string(), first.lineage.front().pid,
                                 local_time(first.start_unix_ns / 1'000'000'000));
  if (run.size() > 1)
    text +=
        fmt::format(", with {} more process image{}", run.size() - 1, run.size() > 2 ? "s" : "");
  std::set<std::uint32_t> ranks;
  std::set<std::string> hosts;
  std::size_t job_size = 0;
  for (const Image* image : run) {
    if (!image->rank) continue;
    ranks.insert(*image->rank);
    hosts.insert(image->host);
    job_size = std::max<std::size_t>(job_size, image->ranks);
  }
  if (std::max(ranks.size(), job_size) < 2) return text;
  return text + fmt::format("; {}{} ranks on {} {}", ranks.size(),
                            ranks.size() < job_size ? fmt::format(" of {}", job_size) : "",
                            hosts.size(), hosts.size() == 1 ? "host" : "hosts");
}

}  // namespace

std::vector<path> expand(const std::vector<path>& paths) {
  std::vector<path> files;
  std::set<std::string> seen;
  for (const path& named : paths) {
    std::error_code error;
    const auto type = std::filesystem::status(named, error).type();
    if (type == std::filesystem::file_type::not_found) {
      throw Error(fmt::format("{} does not exist. Name a *{} file, or a folder of them.",
                              named.string(), format::kExtension));
    }
    for (const path& file :
         type == std::filesystem::file_type::directory ? profiles_in(named) : std::vector{named}) {
      const path real = std::filesystem::canonical(file, error);
      if (seen.insert((error ? file : real).string()).second) files.push_back(file);
    }
  }
  return files;
}

Run newest_run(const path& folder) {
  const Survey found = survey(folder);
  std::error_code ignored;
  const auto age = [&](const path& file) { return last_write_time(file, ignored); };
  Run run;
  if (found.images.empty()) {
    run.files = {*std::ranges::max_element(found.merged, {}, age)};
    run.description = "the merged file " + run.files.front().string();
  } else {
    const std::vector<Group> runs = group_into_runs(found.images);
    run = {files_of(runs.front()), describe(runs.front())};
    if (runs.size() > 1) run.description += fmt::format("; the newest of {} runs", runs.size());
  }
  // A newer file that cannot be read may be the very run that the user wants: let loading say so.
  for (const auto& [file, reason] : found.refused) {
    if (age(file) >= age(run.files.front())) run.files.push_back(file);
  }
  return run;
}

std::vector<std::vector<path>> runs_in(const path& named) {
  std::error_code ignored;
  if (!is_directory(named, ignored)) return {expand({named})};
  const Survey found = survey(named);
  std::vector<std::vector<path>> runs;
  for (const Group& run : group_into_runs(found.images)) runs.push_back(files_of(run));
  for (const path& file : found.merged) runs.push_back({file});
  for (const auto& [file, reason] : found.refused) runs.front().push_back(file);
  return runs;
}

}  // namespace arcprof::profile
