#include "runtime/storage/child_area.h"

#include <algorithm>

#include "arcprof/internal/child_area.h"
#include "runtime/base/system.h"
#include "runtime/storage/file_on_disk.h"

namespace arcprof::runtime {
namespace {

using format::kBlock;

format::Header* area_owner = nullptr;  // this process's, or an ancestor's
std::uint64_t area = 0;
std::uint64_t area_size = 0;
std::uint32_t own_number = 0;

// An old size of 0 asks for a second mapping of the same file, which takes no descriptor.
bool map_from_area(std::uint64_t offset, std::uint64_t address, std::uint64_t size) {
  if (sys(SYS_mremap, area + offset, 0, size, MREMAP_MAYMOVE | MREMAP_FIXED, address) >= 0 &&
      sys(SYS_mprotect, address, size, PROT_READ | PROT_WRITE) == 0) {
    return true;
  }
  cover_with_zeros(address, size);
  return false;
}

}  // namespace

void make_child_area(format::Header& owner, std::uint64_t offset, std::uint64_t most_size) {
  if (has_child_area()) return;
  const std::uint64_t size = std::min(most_size, format::kLargestChildArea);
  if (offset + size > limit_of(RLIMIT_FSIZE) || lengthen_file(offset + size) != 0) return;
  const long file = reopen_file();
  if (file < 0) return;
  // Without access, it is left alone by mlockall and by core dumps.
  const long address = sys(SYS_mmap, nullptr, size, PROT_NONE, MAP_SHARED, file, offset);
  sys(SYS_close, file);
  if (address < 0) return;
  sys(SYS_madvise, address, size, MADV_RANDOM);
  area = static_cast<std::uint64_t>(address);
  area_size = size;
  owner.child_area = static_cast<std::uint32_t>(offset / kBlock);
  __atomic_store_n(&area_owner, &owner, __ATOMIC_RELEASE);  // another thread may be forking
}

bool has_child_area() { return area_owner != nullptr; }

long take_child_part(std::uint64_t address, std::uint64_t size, bool is_first) {
  const std::uint64_t page = cpu::page_size();
  const auto blocks = static_cast<std::uint32_t>((page + size) / kBlock);
  std::uint32_t first = read_once(area_owner->child_area_used);
  do {
    if ((std::uint64_t{first} + blocks) * kBlock > area_size) return -EXFULL;
  } while (!__atomic_compare_exchange_n(&area_owner->child_area_used, &first, first + blocks, false,
                                        __ATOMIC_RELAXED, __ATOMIC_RELAXED));
  if (is_first) own_number = first + 1;

  // The part's first page is needed only now, so the profile's own bytes then take its address.
  if (!map_from_area(first * kBlock, address, page)) return -ENODEV;
  if (back_with_blocks(address, page) != page) {
    cover_with_zeros(address, page);
    return -ENOSPC;
  }
  auto& part = *reinterpret_cast<format::ChildPart*>(address);
  part.skip = static_cast<std::uint32_t>(page / kBlock);
  part.blocks = blocks;
  __atomic_store_n(&part.child, own_number, __ATOMIC_RELEASE);
  return map_from_area(first * kBlock + page, address, size) ? 0 : -ENODEV;
}

}  // namespace arcprof::runtime
