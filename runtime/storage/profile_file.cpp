#include "runtime/storage/profile_file.h"

#include <fcntl.h>
#include <sys/auxv.h>

#include <algorithm>
#include <cerrno>

#include "arcprof/internal/baseline.h"
#include "runtime/base/clock.h"
#include "runtime/base/diagnostics.h"
#include "runtime/base/process_info.h"
#include "runtime/base/settings.h"
#include "runtime/storage/child_area.h"
#include "runtime/storage/file_on_disk.h"

namespace arcprof::runtime {

std::uint64_t base_address = 0;
std::uint64_t address_space = 0;
format::Header* header = nullptr;

namespace {

using format::excess;

constexpr std::uint64_t kMostAddressSpace = std::uint64_t{4} << 30;  // a token holds 26 bits of Ref
constexpr std::uint64_t kSpareAddressSpace = std::uint64_t{256} << 20;
constexpr std::uint64_t kSpareForTimelines = std::uint64_t{1} << 30;
constexpr std::uint64_t kFirstLength = 64 << 10;
constexpr std::uint64_t kFirstLengthInArea = 16 << 10;  // a server may fork for each request
constexpr std::uint64_t kLargestBackingStep = 128 << 10;

Path program;
Path arguments;
format::Header next_header;
bool is_in_child_area = false;  // of an ancestor's file, rather than in a file of its own

// Distances from base_address, in rising order.
std::uint64_t file_start = 0;
std::uint64_t used = 0;
std::uint64_t backed = 0;  // has disk blocks
std::uint64_t claimed = 0;
std::uint64_t file_end = 0;
std::uint64_t stretch = 0;             // where the bytes that end at `claimed` begin
std::uint64_t margin = format::kUnit;  // past `used`, that hooks may read and a pad may take
std::uint64_t extra = 0;               // the size of windows and timelines

long reserve_address_space() {
  // Under `ulimit -v`, leave nearly all of it to the program.
  address_space =
      std::min({4 * (settings.max_memory + settings.timeline_size) + kSpareAddressSpace +
                    (settings.timeline_size != 0 ? kSpareForTimelines : 0),
                kMostAddressSpace, limit_of(RLIMIT_AS) / 16}) /
      cpu::page_size() * cpu::page_size();
  const long address = sys(SYS_mmap, nullptr, address_space, PROT_NONE,
                           MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  base_address = static_cast<std::uint64_t>(address);
  return std::min(address, 0L);
}

// Read once: the program may write over its arguments.
void read_command() {
  if (!program.take(
          sys(SYS_readlinkat, AT_FDCWD, "/proc/self/exe", program.data(), Path::capacity()))) {
    const auto* name = reinterpret_cast<const char*>(getauxval(AT_EXECFN));
    make_absolute(name != nullptr ? name : "unknown", program);
  }
  read_small_file("/proc/self/cmdline", arguments);
}

// Makes the file reach `needed`, and `wanted` if it may.
long lengthen(std::uint64_t needed, std::uint64_t wanted) {
  if (needed > address_space) return -ENOMEM;
  // Going past the limit would raise SIGXFSZ.
  const std::uint64_t limit = is_in_child_area ? RLIM_INFINITY : limit_of(RLIMIT_FSIZE);
  const std::uint64_t length = std::min({wanted - file_start, address_space - file_start, limit}) /
                               cpu::page_size() * cpu::page_size();
  if (file_start + length < needed) return -EFBIG;
  const long error = is_in_child_area
                         ? take_child_part(base_address + file_end, file_start + length - file_end,
                                           file_end == file_start)
                         : lengthen_file(length);
  if (error == 0) file_end = file_start + length;
  return error;
}

// False if the tool has taken the next bytes, and then a new stretch begins after them.
bool claim(std::uint64_t end) {
  if (end <= claimed) return true;
  std::uint64_t seen = claimed - file_start;
  const bool ours =
      header == nullptr || __atomic_compare_exchange_n(&header->claimed, &seen, end - file_start,
                                                       false, __ATOMIC_RELAXED, __ATOMIC_RELAXED);
  claimed = ours ? end : file_start + seen;
  if (!ours) stretch = claimed;
  return ours;
}

format::Record* add_record(format::Kind kind, std::uint64_t size) {
  auto* record = reinterpret_cast<format::Record*>(base_address + used);
  *record = {kind, 0, static_cast<std::uint32_t>(size)};
  used += size;
  return record;
}

long make_room(std::uint64_t size) {
  if (used + size + margin <= backed) return 0;
  std::uint64_t needed = 0;
  std::uint64_t wanted = 0;
  do {
    needed = round_up(std::max(used, stretch) + size + margin, cpu::page_size());
    if (needed > file_end) {
      const std::uint64_t least = is_in_child_area ? kFirstLengthInArea : kFirstLength;
      const std::uint64_t length = needed + std::max((used - file_start - extra) / 2, least);
      if (const long error = lengthen(needed, length)) return error;
    }
    const std::uint64_t ahead = std::min((needed - file_start) / 4, kLargestBackingStep);
    wanted = std::min(round_up(needed + ahead, cpu::page_size()), file_end);
  } while (!claim(wanted));

  const std::uint64_t from = std::max(backed, stretch);
  const std::uint64_t reached = from + back_with_blocks(base_address + from, excess(wanted, from));
  if (reached < needed) return -ENOSPC;
  backed = reached;
  if (stretch > used) extra += add_record(format::Kind::kPrivate, stretch - used)->size;
  return 0;
}

void start_past_parent(bool in_child_area) {
  file_start = file_end = claimed = stretch = backed = used = round_up(used, cpu::page_size());
  extra = 0;
  is_in_child_area = in_child_area;
}

long map_new_file() {
  start_past_parent(/*in_child_area=*/false);
  const long file = create_file(program.c_str(), next_header);
  if (file < 0) return file;
  const long address = sys(SYS_mmap, base_address + file_start, address_space - file_start,
                           PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED, file, 0);
  sys(SYS_close, file);
  if (address >= 0) sys(SYS_madvise, address, address_space - file_start, MADV_RANDOM);
  const long error = address < 0 ? address : make_room(2 * cpu::page_size());
  if (error != 0) {
    sys(SYS_unlinkat, AT_FDCWD, file_path(), 0);
    cover_with_zeros(base_address + file_start, address_space - file_start);
  }
  return error;
}

long map_into_child_area() {
  start_past_parent(/*in_child_area=*/true);
  cover_with_zeros(base_address + file_start, address_space - file_start);
  return make_room(2 * cpu::page_size());
}

long map_new_profile() {
  if (!has_child_area()) return map_new_file();
  // After unshare the folder's path may lead somewhere that nobody else can see.
  return is_folder_in_reach() && map_new_file() == 0 ? 0 : map_into_child_area();
}

void report_no_profile(format::Header* parent, long error) {
  // The parent's report tells of all its lost children, so only the first needs to.
  if (parent != nullptr && __atomic_fetch_add(&parent->lost_children, 1, __ATOMIC_RELAXED) != 0)
    return;
  print_diagnostic({"not recording", parent != nullptr ? " a child process" : "",
                    ": cannot write a profile in ", folder_path(), ": ", describe_error(error),
                    error == -EXDEV ? ". Run it under `arcprof record`."
                                    : ". Set ARCPROF_DIR to another folder."});
}

void add_command(const GlobalLock& guard) {
  const std::size_t size = program.size() + 1 + arguments.size();
  auto* command = allocate<format::Command>(guard, size);
  if (command == nullptr) return;
  command->text_size = static_cast<std::uint32_t>(size);
  char* rest = copy_bytes(tail_of(*command), program.c_str(), program.size() + 1);
  copy_bytes(rest, arguments.c_str(), arguments.size());
}

}  // namespace

bool create_profile(const GlobalLock& guard, bool paused) {
  format::Header* parent = header;
  header = nullptr;
  next_header.start_clock = read_clock_pair();
  identify_process(next_header, parent);
  long error = 0;
  if (parent == nullptr) {
    choose_folder();
    read_command();
    error = reserve_address_space();
  }
  if (error == 0) error = map_new_profile();
  if (error != 0) {
    report_no_profile(parent, error);
    return false;
  }

  copy_bytes(next_header.magic, format::kMagic, sizeof format::kMagic);
  next_header.version = format::kVersion;
  next_header.end = next_header.size = sizeof next_header;
  next_header.base_address = base_address;
  next_header.first_ref = static_cast<Ref>(file_start / format::kUnit);
  next_header.flags = format::Header::kRefinedTimes;
  next_header.mode = settings.mode;
  next_header.clock = clock_kind;
  next_header.flags |= format::Header::kJoinsOpenMp;
  next_header.sample_hz = settings.sample_hz;
  next_header.rank_plus_one = settings.rank_plus_one;
  next_header.ranks = settings.ranks;
  next_header.machine = cpu::kMachine;
  next_header.job = settings.job;
  next_header.run = settings.run;
  next_header.baseline = paused ? format::kPaused : 0;
  next_header.claimed = claimed - file_start;
  const std::uint64_t room = address_space - file_start;
  next_header.claimable = room - std::min(settings.max_memory + kSpareAddressSpace, room / 2);
  next_header.interval_cost = parent != nullptr ? parent->interval_cost : 0;
  next_header.call_cost = parent != nullptr ? parent->call_cost : 0;
  next_header.latest_clock[0] = read_clock_pair();
  header = &at<format::Header>(next_header.first_ref);
  copy_bytes(header, &next_header, sizeof next_header);
  used += sizeof next_header;
  add_command(guard);
  publish(guard);
  return true;
}

void* allocate_bytes(const GlobalLock& /*guard*/, format::Kind kind, std::size_t size) {
  if (is_out_of_space()) return nullptr;
  size = round_up(size, format::kUnit);
  if (const long error = make_room(size)) {
    header->flags |= format::Header::kOutOfSpace;
    print_diagnostic({"some calls will be lost: cannot extend ",
                      is_in_child_area ? "a child's profile" : file_path(), ": ",
                      describe_error(error),
                      ". Make room there, or set ARCPROF_DIR to another folder."});
    return nullptr;
  }
  return add_record(kind, size);
}

void* allocate_extra(const GlobalLock& /*guard*/, format::Kind kind, std::size_t size) {
  size = round_up(size, format::kUnit);
  // However many threads there are, it must stay possible to stop.
  const std::uint64_t for_windows =
      kind == format::Kind::kBaseline
          ? 0
          : std::min(4 * settings.max_memory + kSpareAddressSpace, header->claimable / 2);
  if (claimed - file_start + size > header->claimable - for_windows || make_room(size) != 0)
    return nullptr;
  extra += size;
  return add_record(kind, size);
}

std::uint64_t budget_used() { return used - file_start - extra; }

format::FileView live_file() {
  return {reinterpret_cast<char*>(header), address_space - file_start};
}

bool keep_readable(const GlobalLock& /*guard*/, std::size_t size) {
  if (size > margin && make_room(size - margin) != 0) return false;
  margin = std::max<std::uint64_t>(margin, size);
  return true;
}

void publish(const GlobalLock& /*guard*/) {
  __atomic_store_n(&header->end, used - file_start, __ATOMIC_RELEASE);
}

void prepare_to_lose_access(const GlobalLock& /*guard*/) {
  if (is_in_child_area) return;
  if (file_end < address_space) lengthen(file_end, address_space);
  make_child_area(*header, address_space - file_start, address_space);
}

}  // namespace arcprof::runtime
