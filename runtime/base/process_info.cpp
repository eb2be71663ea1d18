#include "runtime/base/process_info.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/utsname.h>

#include <ctime>

#include "runtime/base/system.h"

namespace arcprof::runtime {
namespace {

Path scratch;

// A pid namespace may keep the /proc of an outer one, which has other numbers for everything.
bool has_outer_proc = false;

// Reads /proc/PID/NAME into `scratch`. A pid of 0 stands for this process.
bool read_process_file(std::uint32_t pid, const char* name) {
  Text<40> path;
  path.clear().add("/proc/");
  (pid != 0 ? path.add_number(pid) : path.add("self")).add('/').add(name);
  return read_small_file(path.c_str(), scratch);
}

// The pid that a process has in its own namespace, which is the last of those that it lists.
std::uint32_t own_pid_of(std::uint32_t pid) {
  if (!has_outer_proc || !read_process_file(pid, "status")) return pid;
  constexpr char kLabel[] = "\nNSpid:";
  const char* at = scratch.c_str();
  while (*at != '\0' && !starts_with(at, kLabel)) ++at;
  if (*at == '\0') return pid;
  for (at += sizeof kLabel - 1; *at++ == '\t';) pid = static_cast<std::uint32_t>(read_number(at));
  return pid;
}

// Takes and returns pids as /proc knows them: the parent's, or 0 if that is unknown.
std::uint32_t read_process_id(std::uint32_t pid, format::ProcessId& id) {
  id = {pid != 0 ? own_pid_of(pid) : static_cast<std::uint32_t>(sys(SYS_getpid)), 0};
  if (!read_process_file(pid, "stat")) return 0;
  if (const char* first = scratch.c_str(); pid == 0) has_outer_proc = read_number(first) != id.pid;
  // Field 2 is the name, in parentheses, and may itself hold anything.
  const char* at = scratch.c_str() + scratch.size();
  while (at != scratch.c_str() && *at != ')') --at;
  std::uint32_t parent = 0;
  for (int field = 2; *at != '\0' && field < 22;) {
    if (*at++ != ' ') continue;
    ++field;
    if (field == 4) parent = static_cast<std::uint32_t>(read_number(at));
    if (field == 22) id.start_time = static_cast<std::uint32_t>(read_number(at));
  }
  return parent;
}

}  // namespace

bool read_small_file(const char* path, Path& content) {
  const long file = sys(SYS_openat, AT_FDCWD, path, O_RDONLY | O_CLOEXEC);
  if (file < 0) return content.take(0);
  const long size = sys(SYS_read, file, content.data(), Path::capacity());
  sys(SYS_close, file);
  return content.take(size);
}

bool is_runnable(std::uint32_t tid) {
  Text<48> path;
  path.clear().add("/proc/self/task/").add_number(tid).add("/stat");
  if (!read_small_file(path.c_str(), scratch)) return false;
  const char* at = scratch.c_str() + scratch.size();
  while (at != scratch.c_str() && *at != ')') --at;
  return at[0] == ')' && at[1] == ' ' && at[2] == 'R';
}

void identify_process(format::Header& header, const format::Header* parent) {
  timespec now{};
  sys(SYS_clock_gettime, CLOCK_REALTIME, &now);
  header.start_unix_ns = now.tv_sec * 1'000'000'000 + now.tv_nsec;

  static utsname names;
  static_assert(sizeof names.nodename < sizeof header.host);
  sys(SYS_uname, &names);
  copy_bytes(header.host, names.nodename, sizeof names.nodename);

  constexpr std::size_t kGenerations = sizeof header.lineage / sizeof header.lineage[0];
  static struct stat space;
  const bool is_known = sys(SYS_newfstatat, AT_FDCWD, "/proc/self/ns/pid", &space, 0) == 0;
  header.pid_namespace = is_known ? static_cast<std::uint32_t>(space.st_ino) : 0;
  std::uint32_t next = read_process_id(0, header.lineage[0]);
  for (std::size_t generation = 1; generation < kGenerations; ++generation) {
    if (parent != nullptr) {
      header.lineage[generation] = parent->lineage[generation - 1];
    } else if (next != 0) {
      next = read_process_id(next, header.lineage[generation]);
    }
  }
}

void read_thread_name(format::Thread& thread) {
  Text<48> file;
  file.clear().add("/proc/self/task/").add_number(thread.tid).add("/comm");
  if (has_outer_proc || (thread.flags & format::Thread::kEnded) != 0 ||
      !read_small_file(file.c_str(), scratch) || scratch.size() > sizeof thread.name) {
    return;
  }
  copy_bytes(thread.name, scratch.c_str(), scratch.size());
  thread.name[scratch.size() - 1] = '\0';  // for the newline
}

bool mapped_file_path(std::uint64_t start, std::uint64_t end, Path& path) {
  Text<64> link;
  link.clear().add("/proc/self/map_files/").add_number(start, 16).add('-').add_number(end, 16);
  if (!path.take(sys(SYS_readlinkat, AT_FDCWD, link.c_str(), path.data(), Path::capacity()))) {
    return false;
  }
  constexpr char kDeleted[] = " (deleted)";
  constexpr std::size_t kLength = sizeof kDeleted - 1;
  if (path.size() > kLength && equal(path.c_str() + path.size() - kLength, kDeleted)) {
    path.cut_to(path.size() - kLength);
  }
  return true;
}

void make_absolute(const char* name, Path& path) {
  path.clear();
  if (name[0] != '/' && path.take(sys(SYS_getcwd, path.data(), Path::capacity()) - 1))
    path.add('/');
  path.add(starts_with(name, "./") ? name + 2 : name);
}

}  // namespace arcprof::runtime
