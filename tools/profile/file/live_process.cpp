#include "tools/profile/file/live_process.h"

#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <fstream>
#include <optional>
#include <sstream>
#include <vector>

#include "arcprof/internal/baseline.h"
#include "tools/profile/file/locate.h"
#include "tools/profile/file/machine_counter.h"
#include "tools/profile/file/records.h"
#include "tools/support/error.h"
#include "tools/support/mapped_file.h"

namespace arcprof::profile {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kDeleted = " (deleted)";

struct SharedFile {
  std::uint64_t inode = 0;
  std::string path;
};

// The files that a process has mapped as it would a profile, by rising address. None if it may not
// be looked into, as after it has changed its user.
std::optional<std::vector<SharedFile>> shared_files(const std::string& thread_folder) {
  std::vector<SharedFile> files;
  std::ifstream maps(thread_folder + "/maps");
  if (!maps) return std::nullopt;
  for (std::string line; std::getline(maps, line);) {
    if (line.find(" rw-s ") == std::string::npos) continue;
    std::istringstream fields(line);
    std::string skipped;
    SharedFile file;
    fields >> skipped >> skipped >> skipped >> skipped >> file.inode >> std::ws;
    if (std::getline(fields, file.path)) files.push_back(std::move(file));
  }
  return files;
}

// The fields of its `stat` file from the third on, which is the letter that ps shows.
std::istringstream status_of(const std::string& folder) {
  std::string line;
  std::getline(std::ifstream(folder + "/stat"), line, '\0');
  const std::size_t name_end = line.rfind(") ");
  return std::istringstream(name_end != std::string::npos ? line.substr(name_end + 2) : "");
}

// 0 if there is no such process or thread.
char state_of(const std::string& folder) {
  char state = '\0';
  status_of(folder) >> state;
  return state;
}

std::uint32_t start_time_of(const std::string& pid) {
  constexpr int kFieldsBefore = 19;
  std::istringstream fields = status_of("/proc/" + pid);
  std::string skipped;
  for (int field = 0; field < kFieldsBefore; ++field) fields >> skipped;
  std::uint64_t time = 0;
  fields >> time;
  return static_cast<std::uint32_t>(time);
}

std::string folder_of(const format::Header& header, const format::Thread& thread) {
  return fmt::format("/proc/{}/task/{}", header.lineage[0].pid, thread.tid);
}

bool is_dead(char state) { return state == '\0' || state == 'Z' || state == 'X'; }

// The main thread may have ended before the others. Empty if all have.
std::string folder_of_live_thread(const std::string& pid) {
  std::error_code error;
  for (fs::directory_iterator task("/proc/" + pid + "/task", error), end; !error && task != end;
       task.increment(error)) {
    if (!is_dead(state_of(task->path()))) return task->path();
  }
  return {};
}

format::Header header_of(const fs::path& file) {
  return read_header(MappedFile(file).bytes(), file);
}

fs::path profile_of_pid(const std::string& pid) {
  const std::string thread = folder_of_live_thread(pid);
  if (thread.empty()) {
    throw Error(
        fmt::format("no process {} is running. `arcprof report` reads a finished run.", pid));
  }
  const auto files = shared_files(thread);
  if (!files) {
    throw Error(
        fmt::format("the kernel does not let you look into process {}. Name its profile instead, "
                    "or run arcprof as root.",
                    pid));
  }
  // A forked child has its parent's file too, before its own.
  for (auto file = files->rbegin(); file != files->rend(); ++file) {
    if (file->path.ends_with(format::kExtension + std::string(kDeleted))) {
      throw Error(fmt::format(
          "the profile of process {} has been deleted: {}. Restart the program.", pid, file->path));
    }
    if (!file->path.ends_with(format::kExtension)) continue;
    std::error_code missing;
    if (fs::exists(file->path, missing) &&
        std::to_string(header_of(file->path).lineage[0].pid) == pid)
      return file->path;
    throw Error(fmt::format(
        "process {} has no profile of its own that can be reached from here. If it is in a "
        "container, run arcprof there.",
        pid));
  }
  throw Error(fmt::format(
      "process {} is not being profiled by arcprof. Build it with the flag that `arcprof flags` "
      "prints, or start it with `arcprof record`.",
      pid));
}

fs::path profile_in_folder(const fs::path& folder) {
  std::vector<fs::path> live;
  std::vector<std::uint32_t> pids;
  for (const fs::path& file : expand({folder})) {
    try {
      const format::Header header = header_of(file);
      if (!is_being_written(header, file)) continue;
      live.push_back(file);
      pids.push_back(header.lineage[0].pid);
    } catch (const Error&) {
      continue;  // no running process has written that
    }
  }
  if (live.size() == 1) return live.front();
  if (live.empty())
    throw Error(fmt::format("no running process is writing a profile in {}.", folder.string()));
  throw Error(fmt::format("{} running processes are writing profiles in {}. Name one pid: {}.",
                          live.size(), folder.string(), fmt::join(pids, ", ")));
}

std::string host_name() {
  char name[sizeof format::Header::host]{};
  gethostname(name, sizeof name - 1);
  return name;
}

}  // namespace

bool is_being_written(const format::Header& header, const fs::path& file) {
  struct stat status{};
  if (header.ending != format::Ending::kUnknown || ::stat(file.c_str(), &status) != 0) return false;
  const format::ProcessId& id = header.lineage[0];
  const std::string thread = folder_of_live_thread(std::to_string(id.pid));
  if (thread.empty()) return false;
  const auto files = shared_files(thread);
  if (!files)
    return text_of(header.host) == host_name() && id.start_time != 0 &&
           id.start_time == start_time_of(std::to_string(id.pid));

  std::error_code ignored;
  const std::string path = fs::canonical(file, ignored);
  // Stacked file systems show another inode in /proc, and a link or a bind mount another path.
  return std::ranges::any_of(*files, [&](const SharedFile& shared) {
    return shared.path == path || (shared.inode == status.st_ino &&
                                   shared.path.find(format::kExtension) != std::string::npos);
  });
}

fs::path find_live_profile(const std::string& target) {
  if (!target.empty() && target.find_first_not_of("0123456789") == std::string::npos)
    return profile_of_pid(target);
  std::error_code missing;
  if (fs::is_directory(target, missing)) return profile_in_folder(target);
  if (!fs::exists(target, missing)) {
    throw Error(fmt::format("{} does not exist. Name a running process's pid, or its *{} file.",
                            target, format::kExtension));
  }
  const format::Header header = header_of(target);
  if (is_being_written(header, target)) return target;
  if (const std::string host = text_of(header.host); host != host_name()) {
    throw Error(fmt::format("{} was recorded on {}. Run arcprof there.", target, host));
  }
  throw Error(fmt::format(
      "process {} is not writing {}: it has ended, or this is a copy. `arcprof report` reads it.",
      header.lineage[0].pid, target));
}

format::ClockPair read_clocks(const format::Header& header) {
  const std::uint64_t ticks = read_counter();
  const auto ns = static_cast<std::uint64_t>(
      std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count());
  if (header.clock == format::Clock::kMonotonic) return {ns, ns};

  // A process in a time namespace has a monotonic clock of its own. Then its own rate must do.
  const format::ClockPair& start = header.start_clock;
  const format::ClockPair& latest = header.latest_clock[header.latest & 1];
  const std::uint64_t start_ns = start.monotonic_ns - format::clock_lead_ns(header, latest);
  const double age_ns = static_cast<double>(ticks - start.ticks) *
                        static_cast<double>(latest.monotonic_ns - start_ns) /
                        static_cast<double>(std::max<std::uint64_t>(latest.ticks - start.ticks, 1));
  constexpr double kDoubt = 0.05;
  constexpr double kDoubtNs = 50e6;
  const bool shared =
      std::abs(static_cast<double>(ns - start_ns) - age_ns) <= kDoubt * age_ns + kDoubtNs;
  return {ticks, shared ? ns : start_ns + static_cast<std::uint64_t>(std::min(age_ns, 1e18))};
}

void refresh_name(const format::Header& header, format::Thread& thread) {
  std::string name;
  if (!std::getline(std::ifstream(folder_of(header, thread) + "/comm"), name, '\0') || name.empty())
    return;
  name.pop_back();  // a newline
  name.resize(sizeof thread.name);
  name.copy(thread.name, sizeof thread.name);
}

std::uint64_t unclaimed_wait_ns(const format::Header& header, const format::Thread& thread,
                                const format::ClockPair& now) {
  const std::string folder = folder_of(header, thread);
  const char state = state_of(folder);
  if (is_dead(state)) return format::kThreadGone;
  // The kernel's figure for a thread that is running lags behind, which would look like a wait.
  std::uint64_t used_ns = 0;
  if (state == 'R') return 0;
  if (std::ifstream(folder + "/schedstat") >> used_ns && used_ns != 0)
    return format::excess(format::steady_ns(header, now) - used_ns, thread.off_cpu_ns);
  // It sleeps, and has hardly run since its last sample.
  const double share =
      static_cast<double>(format::excess(now.ticks, thread.last_tick)) /
      static_cast<double>(std::max<std::uint64_t>(now.ticks - header.start_clock.ticks, 1));
  return static_cast<std::uint64_t>(share * static_cast<double>(format::steady_ns(header, now) -
                                                                header.start_clock.monotonic_ns));
}

}  // namespace arcprof::profile
