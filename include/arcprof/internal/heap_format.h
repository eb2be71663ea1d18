// The heap profile of `arcprof record --heap`. docs/format.md explains it.
//
// A process has one Heap, and a HeapSite for each place that allocates in each context:
//
//   Heap      Node <--node-- HeapSite --object, return_address--> a call in the node's function
//                                     --stack--> a Sample, whose whole stack tells the callers
//
// What each site held at the peak is not copied when the peak rises, which would take a walk over
// all sites. Instead a site that is about to change first notes what it held, if the peak has risen
// since its last note. So a site without a note for the present peak still holds what it held then.
#pragma once

#include "arcprof/internal/format.h"

namespace arcprof::format {

struct Heap {
  static constexpr Kind kKind = Kind{48};
  // Bits of `flags`.
  static constexpr std::uint32_t kHidden = 1;    // the executable has a malloc of its own
  static constexpr std::uint32_t kBypassed = 2;  // some module calls mallocx or the like
  static constexpr std::uint32_t kMissed = 4;    // a signal handler has interrupted the allocator
  static constexpr std::uint32_t kStopped = 8;   // the runtime could not go on with it

  Record record;
  std::uint32_t flags;
  // A reset raises the first. Until the runtime has made the second equal, nothing counts as held.
  std::uint32_t resets;
  std::uint32_t resets_done;
  alignas(kUnit) std::uint64_t peak;  // in bytes
};

struct HeapSite {
  static constexpr Kind kKind = Kind{49};
  // It has the allocations that were outside all contexts, and that sampling passed over.
  static constexpr std::uint16_t kPassedOver = 1;
  static constexpr std::uint32_t kMostHalvings = 40;

  Record record;
  Ref node;
  Ref stack;                     // may be none
  Ref object;                    // none unless the node's function called the allocator itself
  std::uint32_t halvings;        // its allocations were sampled with a chance of 2^-halvings
  std::uint64_t return_address;  // the object's own
  std::uint64_t key;             // runtime only

  alignas(kUnit) std::uint64_t allocations;
  std::uint64_t bytes;
  std::uint64_t short_lived;  // freed by their thread before it allocated again
  std::uint64_t held_blocks;
  std::uint64_t held;  // in bytes, as is the next
  std::uint64_t held_at_peak;
  std::uint64_t noted_peak;  // the Heap::peak that the above belongs to
  std::uint64_t recent_key;  // runtime only

  [[nodiscard]] std::uint64_t hash() const { return key; }
};

static_assert(sizeof(Heap) == 2 * kUnit && sizeof(HeapSite) == 2 * kUnit);

}  // namespace arcprof::format
