#include "tools/cli/preloading.h"

#include <elf.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <cstdlib>
#include <sstream>

#include "tools/cli/installation.h"
#include "tools/profile/file/records.h"
#include "tools/support/error.h"
#include "tools/support/mapped_file.h"

namespace arcprof::cli {
namespace {

namespace fs = std::filesystem;

constexpr int kMostInterpreters = 4;  // as in the kernel

// LD_PRELOAD has no way to quote its separators, or the loader's own variables.
bool suits_loader(const fs::path& path) {
  return path.is_absolute() && path.native().find_first_of(" :$") == std::string::npos;
}

// Whoever can write there chooses the code that is loaded.
bool make_own_folder(const fs::path& folder) {
  if (mkdir(folder.c_str(), 0755) == 0) chmod(folder.c_str(), 0755);
  struct stat status{};
  return lstat(folder.c_str(), &status) == 0 && S_ISDIR(status.st_mode) &&
         status.st_uid == geteuid() && (status.st_mode & (S_IWGRP | S_IWOTH)) == 0;
}

// It stays, since any descendant may still start a program. Later runs find the same one.
fs::path link_to(const fs::path& target) {
  const char* chosen = std::getenv("TMPDIR");
  for (const fs::path base : {chosen != nullptr ? chosen : "", "/tmp", "/var/tmp"}) {
    const fs::path folder = base / fmt::format("arcprof-{}", geteuid());
    if (!suits_loader(folder) || !make_own_folder(folder)) continue;
    fs::path link = folder / fmt::format("{:016x}", hash_value(target));
    std::error_code ignored;
    create_directory_symlink(target, link, ignored);
    if (read_symlink(link, ignored) == target) return link;
  }
  throw Error(fmt::format(
      "LD_PRELOAD cannot name {}, which has a space, colon or $ in its path, and no link to it "
      "could be made. Set TMPDIR to a writable folder, or move the installation.",
      target.string()));
}

// Empty if there is none.
fs::path find_on_path(const std::string& command) {
  if (command.find('/') != std::string::npos) return command;
  const char* chosen = std::getenv("PATH");
  std::istringstream folders(chosen != nullptr ? chosen : "/bin:/usr/bin");
  for (std::string folder; std::getline(folders, folder, ':');) {
    fs::path file = fs::path(folder) / command;
    std::error_code ignored;
    if (is_regular_file(file, ignored) && access(file.c_str(), X_OK) == 0) return file;
  }
  return {};
}

bool gains_privileges(const fs::path& file) {
  struct stat status{};
  struct statvfs mount{};
  if (stat(file.c_str(), &status) != 0 || statvfs(file.c_str(), &mount) != 0 ||
      (mount.f_flag & ST_NOSUID) != 0) {
    return false;
  }
  return ((status.st_mode & S_ISUID) != 0 && status.st_uid != getuid()) ||
         ((status.st_mode & S_ISGID) != 0 && status.st_gid != getgid()) ||
         (getuid() != 0 && getxattr(file.c_str(), "security.capability", nullptr, 0) > 0);
}

bool names_a_loader(std::string_view elf) {
  Elf64_Ehdr header{};
  if (!profile::Cursor(elf).take(header) || header.e_phoff > elf.size()) return true;
  profile::Cursor segments(elf.substr(header.e_phoff));
  Elf64_Phdr segment{};
  for (int index = 0; index < header.e_phnum && segments.take(segment); ++index) {
    if (segment.p_type == PT_INTERP) return true;
  }
  return false;
}

// Completes "it ...". Moves `file` on to a script's interpreter.
std::string_view obstacle_in(fs::path& file, Wrapped wrapped, int interpreters = 0) {
  std::error_code ignored;
  if (!is_regular_file(file, ignored) || access(file.c_str(), X_OK) != 0) return {};
  constexpr std::string_view kPrivileged =
      "is setuid or setgid, or has file capabilities. Record a copy without them";
  if (access(file.c_str(), R_OK) != 0) return gains_privileges(file) ? kPrivileged : "";
  const profile::MappedFile mapped(file);
  const std::string_view bytes = mapped.bytes();
  if (bytes.starts_with("#!") && interpreters < kMostInterpreters) {
    std::string interpreter;
    std::istringstream(std::string(bytes.substr(2, 256))) >> interpreter;
    file = interpreter;
    return obstacle_in(file, wrapped, interpreters + 1);
  }
  if (!bytes.starts_with(ELFMAG)) return {};
  if (gains_privileges(file)) return kPrivileged;
  if (!bytes.starts_with(ELFMAG "\2")) return "is not a 64-bit program. Build it as one";
  const bool is_loader = canonical(file, ignored).filename().native().starts_with("ld-");
  if (names_a_loader(bytes) || is_loader) return {};
  if (wrapped.heap)
    return "is statically linked, which hides its allocator. Link it without -static";
  if (wrapped.locks) return "is statically linked, which hides them. Link it without -static";
  // With the runtime or the pass's hooks in it, it speaks for itself.
  if (bytes.find("ARCPROF_MODE") != std::string_view::npos) return {};
  return "is statically linked. Link it without -static, or rebuild it with libarcprof.a";
}

std::string library_folder() {
  const fs::path folder = installed_file("the runtime", "lib/libarcprof.so").parent_path();
  return suits_loader(folder) ? folder : link_to(folder);
}

}  // namespace

std::string libraries_to_preload() {
  const std::string folder = library_folder();
  installed_file("the preload library", "lib/arcprof/preload.so");
  // The runtime is named too, so that its mcount and the like come before libc's.
  return fmt::format("{0}/libarcprof.so:{0}/arcprof/preload.so", folder);
}

std::string wrapper_library(const std::string& name) {
  installed_file(fmt::format("the {} library", name), fmt::format("lib/arcprof/{}.so", name));
  return fmt::format("{}/arcprof/{}.so", library_folder(), name);
}

std::string why_not_preloaded(const std::string& command, Wrapped wrapped) {
  fs::path file = find_on_path(command);
  const std::string_view obstacle = obstacle_in(file, wrapped);
  if (obstacle.empty()) return {};
  const char* lost = wrapped.heap && wrapped.locks ? "its heap and locks "
                     : wrapped.heap                ? "its heap "
                     : wrapped.locks               ? "its locks "
                                                   : "";
  return fmt::format("{} will run, but {}cannot be recorded: it {}.", file.string(), lost,
                     obstacle);
}

}  // namespace arcprof::cli
