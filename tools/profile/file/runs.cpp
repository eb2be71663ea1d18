#include "tools/profile/file/runs.h"

#include <algorithm>
#include <map>
#include <set>

#include "tools/profile/file/records.h"
#include "tools/support/mapped_file.h"

namespace arcprof::profile {
namespace {

// Between the starts of ranks on different hosts, where nothing else says that they are one job.
constexpr double kLongestGapNs = 60e9;

void sort_by_start(Group& group) {
  std::ranges::sort(group, {},
                    [](const Image* image) { return std::pair(image->start_unix_ns, image); });
}

// The latest image of each process. A pid and a start time name a process only within one pid
// namespace, so containers that start at the same moment have processes that look alike.
class KnownProcesses {
 public:
  struct Known {
    const Image* image;
    std::size_t family;
  };

  void add(const Image& image, std::size_t family) {
    known_[image.lineage.front()][image.pid_namespace] = {&image, family};
  }

  // Generation 0 is the image's own process, before an exec. Null if it has no profile.
  [[nodiscard]] const Known* find(const Image& image, std::size_t generation) const {
    const auto alike = known_.find(image.lineage[generation]);
    if (alike == known_.end()) return nullptr;
    const auto same = alike->second.find(image.pid_namespace);
    if (same == alike->second.end())  // only an ancestor can be in another namespace
      return generation != 0 ? &alike->second.begin()->second : nullptr;
    // A namespace's number is given out again once it is empty.
    const Image& earlier = *same->second.image;
    const bool is_other_process =
        generation == 0 && earlier.has_exited && earlier.start_unix_ns != image.start_unix_ns;
    return is_other_process ? nullptr : &same->second;
  }

 private:
  std::map<ProcessIdentity, std::map<std::uint32_t, Known>> known_;
};

// Images by their farthest ancestor that has a profile, or by the `arcprof record` that started
// them. The newest group comes first.
std::vector<Group> group_into_families(const std::vector<Image>& images) {
  Group all;
  for (const Image& image : images) all.push_back(&image);
  sort_by_start(all);
  std::vector<Group> families;
  KnownProcesses processes;
  std::map<std::uint64_t, std::size_t> family_of_run;
  for (const Image* image : all) {
    std::size_t family = families.size();
    for (std::size_t generation = 0; generation < image->lineage.size(); ++generation) {
      if (const auto* known = processes.find(*image, generation)) family = known->family;
    }
    if (image->run != 0) family = family_of_run.try_emplace(image->run, family).first->second;
    if (family == families.size()) families.emplace_back();
    processes.add(*image, family);
    families[family].push_back(image);
  }
  std::ranges::reverse(families);
  return families;
}

// How many generations lie between a process and the nearest ancestor that it shares with another.
std::size_t distance(const Image& from, const Image& to) {
  return std::ranges::find_first_of(from.lineage, to.lineage) - from.lineage.begin();
}

// On one host, a job's ranks come from one launcher, and so are closer kin than those of two jobs.
// `candidates` are indices of families, the newest first.
void keep_closest_kin(const std::vector<Group>& families, std::vector<std::size_t>& candidates) {
  struct Host {
    const Image* newest;
    std::size_t nearest = ~std::size_t{0};
  };
  std::map<std::string, Host> hosts;
  for (const std::size_t index : candidates) {
    const Image& image = *families[index].front();
    Host& host = hosts.try_emplace(image.host, Host{&image}).first->second;
    if (image.rank != host.newest->rank)
      host.nearest = std::min(host.nearest, distance(*host.newest, image));
  }
  std::erase_if(candidates, [&](std::size_t index) {
    const Image& image = *families[index].front();
    const Host& host = hosts.at(image.host);
    return distance(*host.newest, image) > host.nearest;
  });
}

// Moves the other ranks of the job into families[newest], one family for each.
void gather_job(std::vector<Group>& families, std::size_t newest) {
  const Image& last = *families[newest].front();
  std::vector<std::size_t> candidates;
  for (std::size_t index = newest; index < families.size(); ++index) {
    if (families[index].empty()) continue;
    const Image& image = *families[index].front();
    if (image.rank && image.ranks == last.ranks && image.job == last.job)
      candidates.push_back(index);
  }
  keep_closest_kin(families, candidates);

  std::set<std::uint32_t> ranks{*last.rank};
  auto earliest_ns = static_cast<double>(last.start_unix_ns);
  for (const std::size_t index : candidates) {
    if (index == newest) continue;
    const Image& image = *families[index].front();
    const auto start_ns = static_cast<double>(image.start_unix_ns);
    if (last.job == 0 && image.host != last.host &&
        (image.program != last.program || earliest_ns - start_ns > kLongestGapNs)) {
      continue;
    }
    if (!ranks.insert(*image.rank).second) {
      if (last.job == 0) break;  // this is the job before
      continue;
    }
    earliest_ns = start_ns;
    families[newest].insert(families[newest].end(), families[index].begin(), families[index].end());
    families[index].clear();
  }
  sort_by_start(families[newest]);
}

}  // namespace

Image read_image(const std::filesystem::path& file) {
  const MappedFile mapped(file);
  const format::Header header = read_header(mapped.bytes(), file);
  Image image;
  image.file = file;
  image.start_unix_ns = header.start_unix_ns;
  image.host = text_of(header.host);
  if (header.rank_plus_one != 0) image.rank = header.rank_plus_one - 1;
  image.ranks = header.ranks;
  image.pid_namespace = header.pid_namespace;
  image.has_exited = header.ending == format::Ending::kExit;
  image.job = header.job;
  image.run = header.run;
  for (const format::ProcessId& id : header.lineage) {
    if (id.pid == 0 && !image.lineage.empty()) break;
    image.lineage.push_back(
        {id.start_time != 0 ? image.host : file.string(), id.pid, id.start_time});
  }
  format::Command command{};
  auto first = RecordStream(mapped.bytes(), header).next();
  if (first && first->kind == format::Kind::kCommand && first->content.take(command)) {
    first->content.take_text(image.program);
  }
  return image;
}

std::vector<Group> group_into_runs(const std::vector<Image>& images) {
  std::vector<Group> runs = group_into_families(images);
  for (std::size_t index = 0; index < runs.size(); ++index) {
    if (runs[index].empty()) continue;
    if (const Image& first = *runs[index].front(); first.rank && first.ranks != 1)
      gather_job(runs, index);
  }
  std::erase_if(runs, [](const Group& run) { return run.empty(); });
  return runs;
}

}  // namespace arcprof::profile
