#include "runtime/base/process_info.h"

#include <fcntl.h>
#include <sys/utsname.h>

#include <ctime>

#include "runtime/base/system.h"

namespace arcprof::runtime {
namespace {

Path scratch;

// Returns the parent's pid, or 0 if that is unknown.
std::uint32_t read_process_id(std::uint32_t pid, format::ProcessId& id) {
  id = {pid, 0};
  Text<40> path;
  if (!read_small_file(path.clear().add("/proc/").add_number(pid).add("/stat").c_str(), scratch))
    return 0;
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

void identify_process(format::Header& header, const format::Header* parent) {
  timespec now{};
  sys(SYS_clock_gettime, CLOCK_REALTIME, &now);
  header.start_unix_ns = now.tv_sec * 1'000'000'000 + now.tv_nsec;

  static utsname names;
  static_assert(sizeof names.nodename < sizeof header.host);
  sys(SYS_uname, &names);
  copy_bytes(header.host, names.nodename, sizeof names.nodename);

  constexpr std::size_t kGenerations = sizeof header.lineage / sizeof header.lineage[0];
  std::uint32_t next =
      read_process_id(static_cast<std::uint32_t>(sys(SYS_getpid)), header.lineage[0]);
  for (std::size_t generation = 1; generation < kGenerations; ++generation) {
    if (parent != nullptr) {
      header.lineage[generation] = parent->lineage[generation - 1];
    } else if (next != 0) {
      next = read_process_id(next, header.lineage[generation]);
    }
  }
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
