#include "tools/profile/locate.h"

#include <fmt/chrono.h>
#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>
#include <tuple>

#include "tools/profile/error.h"
#include "tools/profile/mapped_file.h"
#include "tools/profile/records.h"

namespace arcprof::profile {
namespace {

using std::filesystem::path;

constexpr char kHowToRecord[] =
    "Build the program with the flag that `arcprof flags` prints, and run it.";

std::vector<path> profiles_in(const path& folder) {
  std::vector<path> files;
  std::error_code error;
  for (std::filesystem::directory_iterator entry(folder, error), end; !error && entry != end;
       entry.increment(error)) {
    if (entry->path().extension() == format::kExtension) files.push_back(entry->path());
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

using Identity = std::tuple<std::string, std::uint32_t, std::uint32_t>;

struct Image {
  path file;
  std::int64_t start_unix_ns;
  std::vector<Identity> lineage;  // itself first
  std::string program;
};

Image read_image(const path& file) {
  const MappedFile mapped(file);
  const format::Header header = read_header(mapped.bytes(), file);
  Image image{file, header.start_unix_ns, {}, {}};
  for (const format::ProcessId& id : header.lineage) {
    if (id.pid == 0 && !image.lineage.empty()) break;
    // Without the kernel's start time a pid might be any run's, so the file stands alone.
    image.lineage.emplace_back(id.start_time != 0 ? text_of(header.host) : file.string(), id.pid,
                               id.start_time);
  }
  format::Command command{};
  auto first = RecordStream(mapped.bytes(), header).next();
  if (first && first->kind == format::Kind::kCommand && first->content.take(command)) {
    first->content.take_text(image.program);
  }
  return image;
}

// Images by their farthest ancestor that has a profile, each group in the order of starting.
std::map<Identity, std::vector<const Image*>> group_into_runs(const std::vector<Image>& images) {
  std::map<Identity, Identity> run_of;
  std::map<Identity, std::vector<const Image*>> runs;
  for (const Image& image : images) {
    Identity run = image.lineage.front();
    for (const Identity& ancestor : image.lineage) {
      if (const auto known = run_of.find(ancestor); known != run_of.end()) run = known->second;
    }
    run_of[image.lineage.front()] = run;
    runs[run].push_back(&image);
  }
  return runs;
}

}  // namespace

std::vector<path> expand(const std::vector<path>& paths) {
  std::vector<path> files;
  std::set<path> seen;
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
      if (seen.insert(error ? file : real).second) files.push_back(file);
    }
  }
  return files;
}

Run newest_run(const path& folder) {
  std::vector<Image> images;
  std::vector<std::pair<path, std::string>> refused;
  for (const path& file : profiles_in(folder)) {
    try {
      images.push_back(read_image(file));
    } catch (const Error& error) {
      refused.emplace_back(file, error.what());
    }
  }
  if (images.empty()) throw Error(refused.front().second);
  std::ranges::sort(images, {}, &Image::start_unix_ns);
  const auto runs = group_into_runs(images);
  const std::vector<const Image*>& newest = std::ranges::max_element(runs, {}, [](const auto& run) {
                                              return run.second.front()->start_unix_ns;
                                            })->second;

  const Image& first = *newest.front();
  Run run;
  for (const Image* image : newest) run.files.push_back(image->file);
  // A newer file that cannot be read may be the very run that the user wants: let loading say so.
  std::error_code ignored;
  for (const auto& [file, reason] : refused) {
    if (last_write_time(file, ignored) >= last_write_time(first.file, ignored))
      run.files.push_back(file);
  }
  run.description = fmt::format(
      "{} (pid {}), started {:%Y-%m-%d %H:%M:%S}", path(first.program).filename().string(),
      std::get<1>(first.lineage.front()), fmt::localtime(first.start_unix_ns / 1'000'000'000));
  if (newest.size() > 1)
    run.description += fmt::format(", with {} more process images", newest.size() - 1);
  if (runs.size() > 1) run.description += fmt::format("; the newest of {} runs", runs.size());
  return run;
}

}  // namespace arcprof::profile
