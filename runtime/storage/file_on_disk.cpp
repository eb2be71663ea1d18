#include "runtime/storage/file_on_disk.h"

#include <fcntl.h>
#include <sys/stat.h>

#include <cerrno>
#include <ctime>

#include "arcprof/internal/variables.h"
#include "runtime/base/process_info.h"
#include "runtime/base/settings.h"
#include "runtime/base/system.h"

namespace arcprof::runtime {
namespace {

Path folder;
Path path;

struct FileId {
  dev_t device = 0;
  ino_t inode = 0;
  bool operator==(const FileId&) const = default;
};

FileId created;
FileId first_folder;
FileId first_root;

// Zero if there is no such file. An empty name stands for `file` itself.
FileId id_of(long file, const char* name) {
  static struct stat status;
  if (sys(SYS_newfstatat, file, name, &status, AT_EMPTY_PATH) != 0) return {};
  return {status.st_dev, status.st_ino};
}

// Returns a descriptor.
long open_folder() {
  // A link that the user named is followed; one that lies in wait under the default name is not.
  const int flags =
      O_PATH | O_DIRECTORY | O_CLOEXEC | (settings.folder != nullptr ? 0 : O_NOFOLLOW);
  const long existing = sys(SYS_openat, AT_FDCWD, folder.c_str(), flags);
  if (existing == -ENOTDIR && sys(SYS_readlinkat, AT_FDCWD, folder.c_str(), path.data(), 1) > 0) {
    return -ELOOP;
  }
  if (existing != -ENOENT) return existing;
  long error = 0;
  path.clear();
  for (const char* next = folder.c_str(); *next != '\0'; ++next) {
    path.add(*next);
    if (next[1] != '/' && next[1] != '\0') continue;
    const long result = sys(SYS_mkdirat, AT_FDCWD, path.c_str(), 0777);
    if (error == 0 && result != -EEXIST) error = result;
  }
  const long made = sys(SYS_openat, AT_FDCWD, folder.c_str(), flags);
  return made < 0 && error != 0 ? error : made;
}

void add_name_part(const char* text) {
  for (int count = 0; count < 64 && text[count] != '\0'; ++count) {
    const char letter = static_cast<char>(text[count] | ' ');
    const bool plain =
        (letter >= 'a' && letter <= 'z') || (text[count] >= '0' && text[count] <= '9');
    path.add(plain ? text[count] : '_');
  }
  path.add('-');
}

}  // namespace

bool is_profile_file(const struct stat& status) {
  return FileId{status.st_dev, status.st_ino} == created;
}

void choose_folder() {
  make_absolute(settings.folder != nullptr ? settings.folder : variables::kDir.fallback, folder);
  first_root = id_of(AT_FDCWD, "/");
}

bool is_folder_in_reach() { return id_of(AT_FDCWD, folder.c_str()) == first_folder; }

long create_file(const char* program, const format::Header& header) {
  const bool is_first = first_folder == FileId{};
  if (!is_first && !is_folder_in_reach() && id_of(AT_FDCWD, "/") != first_root) return -EXDEV;
  const long parent = open_folder();
  if (parent < 0) return parent;
  if (is_first) first_folder = id_of(parent, "");
  const char* name = program + length_of(program);
  while (name != program && name[-1] != '/') --name;
  const std::size_t name_start = path.clear().add(folder.c_str()).add('/').size();
  add_name_part(name);
  add_name_part(header.host);
  path.add_number(header.lineage[0].pid).add('-');
  path.add_number(static_cast<std::uint64_t>(header.start_unix_ns), 16).add(format::kExtension);
  const long file = path.full() ? -ENAMETOOLONG
                                : sys(SYS_openat, parent, path.c_str() + name_start,
                                      O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
  sys(SYS_close, parent);
  if (file >= 0) created = id_of(file, "");
  return file;
}

long reopen_file() {
  const long file =
      sys(SYS_openat, AT_FDCWD, path.c_str(), O_RDWR | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
  if (file < 0 || id_of(file, "") == created) return file;
  sys(SYS_close, file);
  return -ESTALE;
}

long lengthen_file(std::uint64_t length) {
  static struct stat status;
  if (const long error =
          sys(SYS_newfstatat, AT_FDCWD, path.c_str(), &status, AT_SYMLINK_NOFOLLOW)) {
    return error;
  }
  if (!is_profile_file(status)) return -ESTALE;
  if (static_cast<std::uint64_t>(status.st_size) >= length) return 0;
  const long file = reopen_file();
  if (file == -EMFILE) return sys(SYS_truncate, path.c_str(), length);
  if (file < 0) return file;
  // Only the first cannot race with the tool, but not every file system has it.
  long result = sys(SYS_fallocate, file, 0, length - 1, 1);
  if (result != 0) result = sys(SYS_ftruncate, file, length);
  sys(SYS_close, file);
  return result;
}

std::uint64_t back_with_blocks(std::uint64_t address, std::uint64_t size) {
  if (sys(SYS_madvise, address, size, MADV_POPULATE_WRITE) == 0) return size;
  std::uint64_t done = 0;
  for (; done < size; done += cpu::page_size()) {
    auto* page = reinterpret_cast<timespec*>(address + done);
    if (sys(SYS_clock_getres, CLOCK_MONOTONIC, page) != 0) break;
    *page = {};
  }
  return done;
}

void cover_with_zeros(std::uint64_t address, std::uint64_t size) {
  sys(SYS_mmap, address, size, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED | MAP_NORESERVE,
      -1, 0);
}

const char* folder_path() { return folder.c_str(); }
const char* file_path() { return path.c_str(); }

}  // namespace arcprof::runtime
