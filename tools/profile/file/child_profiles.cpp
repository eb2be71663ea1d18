#include "tools/profile/file/child_profiles.h"

#include <algorithm>
#include <map>

#include "arcprof/internal/child_area.h"
#include "arcprof/internal/snapshot.h"

namespace arcprof::profile {

ChildProfiles find_child_profiles(std::string_view file, const format::Header& header) {
  using format::kBlock;
  ChildProfiles found;
  if (header.child_area == 0) return found;
  const std::string_view area = file.substr(
      std::min<std::size_t>(header.child_area * kBlock, file.size()), format::kLargestChildArea);
  // Children that are still running go on taking parts.
  const auto& shared = *reinterpret_cast<const format::Header*>(file.data());
  std::map<std::uint32_t, ChildProfile> children;
  for (std::uint64_t at = 0; at < format::read_shared(shared.child_area_used) * kBlock;) {
    found.is_damaged = at + kBlock > area.size();
    if (found.is_damaged) break;
    const auto& part = *reinterpret_cast<const format::ChildPart*>(&area[at]);
    const std::uint32_t number = format::read_shared(part.child);
    if (number == 0) {
      at += kBlock;
      continue;
    }
    const std::uint64_t start = at + part.skip * kBlock;
    const std::uint64_t end = at + part.blocks * kBlock;
    found.is_damaged = start == at || start >= end || end > area.size();
    if (found.is_damaged) break;
    ChildProfile& child = children[number];
    if (child.parts.empty())
      child.end = format::read_shared(reinterpret_cast<const format::Header*>(&area[start])->end);
    child.parts.push_back(area.substr(start, end - start));
    at = end;
  }
  for (auto& [number, child] : children) {
    if (child.end != 0) found.children.push_back(std::move(child));  // else it has only just begun
  }
  return found;
}

std::vector<std::uint64_t> join_parts(const ChildProfile& child) {
  std::vector<std::uint64_t> words;
  for (const std::string_view part : child.parts) {
    const std::size_t before = words.size();
    words.resize(before + part.size() / sizeof words[0]);
    format::copy_words(&words[before], part.data(), part.size());
  }
  words[offsetof(format::Header, end) / sizeof words[0]] = child.end;
  return words;
}

}  // namespace arcprof::profile
