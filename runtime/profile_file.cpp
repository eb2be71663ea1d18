#include "runtime/profile_file.h"

#include <fcntl.h>
#include <sys/auxv.h>

#include <sys/stat.h>

#include <algorithm>
#include <cerrno>
#include <ctime>

#include "runtime/clock.h"
#include "runtime/complaint.h"
#include "runtime/identity.h"
#include "runtime/settings.h"

namespace arcprof::runtime {

std::uint64_t base_address = 0;
format::Header* header = nullptr;

namespace {

constexpr std::uint64_t kMostAddressSpace = std::uint64_t{4} << 30;  // a token holds 26 bits of Ref
constexpr std::uint64_t kSpareAddressSpace = std::uint64_t{256} << 20;
constexpr std::uint64_t kFirstLength = 64 << 10;
constexpr std::uint64_t kLargestBackingStep = 128 << 10;

Path folder;
Path path;
Path program;
Path arguments;
struct stat created;
format::Header next_header;

std::uint64_t address_space = 0;
// Distances from base_address, in rising order.
std::uint64_t file_start = 0;
std::uint64_t used = 0;
std::uint64_t backed = 0;  // has disk blocks
std::uint64_t file_end = 0;
std::uint64_t margin = 0;  // past `used`, that hooks may read

long reserve_address_space() {
  // Under `ulimit -v`, leave nearly all of it to the program.
  address_space = std::min({2 * settings.max_memory + kSpareAddressSpace, kMostAddressSpace,
                            limit_of(RLIMIT_AS) / 16}) /
                  cpu::kPageSize * cpu::kPageSize;
  const long address = sys(SYS_mmap, nullptr, address_space, PROT_NONE,
                           MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  base_address = static_cast<std::uint64_t>(address);
  return std::min(address, 0L);
}

// Read once: the program may change folder, or write over its arguments.
void read_names() {
  make_absolute(settings.folder != nullptr ? settings.folder : "arcprof.data", folder);
  if (!program.take(
          sys(SYS_readlinkat, AT_FDCWD, "/proc/self/exe", program.data(), Path::capacity()))) {
    const auto* name = reinterpret_cast<const char*>(getauxval(AT_EXECFN));
    make_absolute(name != nullptr ? name : "unknown", program);
  }
  read_small_file("/proc/self/cmdline", arguments);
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

// Returns a descriptor.
long create_file() {
  const long parent = open_folder();
  if (parent < 0) return parent;
  const char* name = program.c_str() + program.size();
  while (name != program.c_str() && name[-1] != '/') --name;
  const std::size_t name_start = path.clear().add(folder.c_str()).add('/').size();
  add_name_part(name);
  add_name_part(next_header.host);
  path.add_number(next_header.lineage[0].pid).add('-');
  path.add_number(static_cast<std::uint64_t>(next_header.start_unix_ns), 16)
      .add(format::kExtension);
  const long file = path.full() ? -ENAMETOOLONG
                                : sys(SYS_openat, parent, path.c_str() + name_start,
                                      O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
  sys(SYS_close, parent);
  return file;
}

bool is_our_file(const struct stat& status) {
  return status.st_dev == created.st_dev && status.st_ino == created.st_ino;
}

long set_length(std::uint64_t length) {
  static struct stat status;
  if (const long error =
          sys(SYS_newfstatat, AT_FDCWD, path.c_str(), &status, AT_SYMLINK_NOFOLLOW)) {
    return error;
  }
  if (!is_our_file(status)) return -ESTALE;
  const long file =
      sys(SYS_openat, AT_FDCWD, path.c_str(), O_WRONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
  if (file == -EMFILE) return sys(SYS_truncate, path.c_str(), length);
  if (file < 0) return file;
  const bool ours = sys(SYS_fstat, file, &status) == 0 && is_our_file(status);
  const long result = ours ? sys(SYS_ftruncate, file, length) : -ESTALE;
  sys(SYS_close, file);
  return result;
}

// Makes the file reach `needed`, and `wanted` if it may.
long lengthen(std::uint64_t needed, std::uint64_t wanted) {
  if (needed > address_space) return -ENOMEM;
  // Going past the limit would raise SIGXFSZ.
  const std::uint64_t length =
      std::min({wanted - file_start, address_space - file_start, limit_of(RLIMIT_FSIZE)}) /
      cpu::kPageSize * cpu::kPageSize;
  if (file_start + length < needed) return -EFBIG;
  const long error = set_length(length);
  if (error == 0) file_end = file_start + length;
  return error;
}

// On a full disk our own first write to a page would raise SIGBUS. The kernel's fails politely.
long back_with_blocks(std::uint64_t end) {
  if (sys(SYS_madvise, base_address + backed, end - backed, MADV_POPULATE_WRITE) == 0) backed = end;
  for (; backed < end; backed += cpu::kPageSize) {
    auto* page = reinterpret_cast<timespec*>(base_address + backed);
    if (sys(SYS_clock_getres, CLOCK_MONOTONIC, page) != 0) return -ENOSPC;
    *page = {};
  }
  return 0;
}

long make_room(std::uint64_t size) {
  const std::uint64_t needed = round_up(used + size + margin, cpu::kPageSize);
  if (needed <= backed) return 0;
  if (needed > file_end) {
    const std::uint64_t wanted = needed + std::max((needed - file_start) / 2, kFirstLength);
    if (const long error = lengthen(needed, wanted)) return error;
  }
  const std::uint64_t ahead = std::min((needed - file_start) / 4, kLargestBackingStep);
  const long error = back_with_blocks(std::min(round_up(needed + ahead, cpu::kPageSize), file_end));
  return needed <= backed ? 0 : error;
}

long map_new_file() {
  file_start = file_end = backed = used = round_up(used, cpu::kPageSize);
  const long file = create_file();
  if (file < 0) return file;
  sys(SYS_fstat, file, &created);
  const long address = sys(SYS_mmap, base_address + file_start, address_space - file_start,
                           PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED, file, 0);
  sys(SYS_close, file);
  if (address >= 0) sys(SYS_madvise, address, address_space - file_start, MADV_RANDOM);
  const long error = address < 0 ? address : make_room(2 * cpu::kPageSize);
  if (error != 0) {
    sys(SYS_unlinkat, AT_FDCWD, path.c_str(), 0);
    // A forked child's hooks still read here.
    sys(SYS_mmap, base_address + file_start, address_space - file_start, PROT_READ,
        MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED | MAP_NORESERVE, -1, 0);
  }
  return error;
}

void add_command(const Exclusive& guard) {
  const std::size_t size = program.size() + 1 + arguments.size();
  auto* command = allocate<format::Command>(guard, size);
  if (command == nullptr) return;
  command->text_size = static_cast<std::uint32_t>(size);
  char* rest = copy_bytes(tail_of(*command), program.c_str(), program.size() + 1);
  copy_bytes(rest, arguments.c_str(), arguments.size());
}

}  // namespace

bool create_profile(const Exclusive& guard) {
  const format::Header* parent = header;
  header = nullptr;
  next_header.start_clock = read_clock_pair();
  identify_process(next_header, parent);
  long error = 0;
  if (parent == nullptr) {
    read_names();
    error = reserve_address_space();
  }
  if (error == 0) error = map_new_file();
  if (error != 0) {
    complain({"not recording: cannot write a profile in ", folder.c_str(), ": ",
              describe_error(error), ". Set ARCPROF_DIR to another folder."});
    return false;
  }

  copy_bytes(next_header.magic, format::kMagic, sizeof format::kMagic);
  next_header.version = format::kVersion;
  next_header.end = next_header.size = sizeof next_header;
  next_header.base_address = base_address;
  next_header.first_ref = static_cast<Ref>(file_start / format::kUnit);
  next_header.mode = settings.mode;
  next_header.clock = clock_kind;
  next_header.sample_hz = settings.sample_hz;
  next_header.rank_plus_one = settings.rank_plus_one;
  next_header.ranks = settings.ranks;
  next_header.job = settings.job;
  next_header.run = settings.run;
  next_header.interval_cost = parent != nullptr ? parent->interval_cost : 0;
  next_header.latest_clock[0] = read_clock_pair();
  header = &at<format::Header>(next_header.first_ref);
  copy_bytes(header, &next_header, sizeof next_header);
  used += sizeof next_header;
  add_command(guard);
  publish(guard);
  return true;
}

void* allocate_bytes(const Exclusive& /*guard*/, format::Kind kind, std::size_t size) {
  if (is_out_of_space()) return nullptr;
  size = round_up(size, format::kUnit);
  if (const long error = make_room(size)) {
    header->flags |= format::Header::kOutOfSpace;
    complain({"some calls will be lost: cannot extend ", path.c_str(), ": ", describe_error(error),
              ". Make room there, or set ARCPROF_DIR to another folder."});
    return nullptr;
  }
  auto* record = reinterpret_cast<format::Record*>(base_address + used);
  *record = {kind, 0, static_cast<std::uint32_t>(size)};
  used += size;
  return record;
}

bool keep_readable(const Exclusive& /*guard*/, std::size_t size) {
  if (size > margin && make_room(size - margin) != 0) return false;
  margin = std::max<std::uint64_t>(margin, size);
  return true;
}

void publish(const Exclusive& /*guard*/) {
  __atomic_store_n(&header->end, used - file_start, __ATOMIC_RELEASE);
}

void prepare_to_lose_access(const Exclusive& /*guard*/) {
  if (file_end < address_space) lengthen(file_end, address_space);
}

}  // namespace arcprof::runtime
