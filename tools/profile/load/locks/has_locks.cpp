#include "tools/profile/load/locks/has_locks.h"

#include <fstream>
#include <vector>

#include "arcprof/internal/lock_format.h"
#include "arcprof/internal/snapshot.h"

namespace arcprof::profile {

bool has_lock_profile(const std::filesystem::path& file) {
  // Only the command and the runtime's calibration come before the record.
  constexpr std::size_t kBytesLookedAt = 256 << 10;
  std::error_code ignored;
  if (!is_regular_file(file, ignored)) return false;
  std::ifstream stream(file, std::ios::binary);
  format::Header header{};
  if (!stream.read(reinterpret_cast<char*>(&header), sizeof header) || header.run == 0)
    return false;

  std::vector<format::Header> room(kBytesLookedAt / sizeof header);  // for its alignment
  char* start = reinterpret_cast<char*>(room.data());
  stream.seekg(0).read(start, static_cast<std::streamsize>(room.size() * sizeof header));
  const format::FileView view{start, static_cast<std::uint64_t>(stream.gcount())};
  bool found = false;
  view.for_each<format::Locking>([&](const format::Locking& /*record*/) { found = true; });
  return found;
}

}  // namespace arcprof::profile
