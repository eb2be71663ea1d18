// The profiles of children that could not make files of their own, inside their ancestor's file.
//
// They lie in the child area, which begins at block Header::child_area, past any record. The area
// is a row of parts. A child's profile is the bytes of its parts, joined in their order:
//
//   | ChildPart 1 | Header, records | ChildPart 9 | Header, records | ChildPart 1 | more records |
//
// A child takes a part by raising Header::child_area_used, and only then writes the ChildPart. If
// it is killed in between, its blocks stay zero.
#pragma once

#include <cstdint>

namespace arcprof::format {

inline constexpr std::uint64_t kBlock = 4096;
inline constexpr std::uint64_t kLargestChildArea = std::uint64_t{1} << 30;

struct ChildPart {
  std::uint32_t child;   // the same in all parts of one child, and not 0
  std::uint32_t skip;    // the blocks from here to the child's bytes
  std::uint32_t blocks;  // from here to the next part
};

}  // namespace arcprof::format
