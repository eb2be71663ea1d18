// Finds the profiles that children have written into their ancestor's file, because a chroot or a
// change of user kept them from making their own. See arcprof/internal/child_area.h.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "arcprof/internal/format.h"

namespace arcprof::profile {

struct ChildProfile {
  std::uint64_t end = 0;  // its Header::end, at a time when `parts` held all of that
  std::vector<std::string_view> parts;
};

struct ChildProfiles {
  std::vector<ChildProfile> children;
  bool is_damaged = false;  // so some may be missing
};

// `file` is all of the file that `header` was read from. The result points into it.
ChildProfiles find_child_profiles(std::string_view file, const format::Header& header);

// The bytes that the child's own file would have had.
std::vector<std::uint64_t> join_parts(const ChildProfile& child);

}  // namespace arcprof::profile
