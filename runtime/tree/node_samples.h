// Sample records that name a node and no address.
#pragma once

#include "runtime/base/intern_table.h"
#include "runtime/tree/child_table.h"

namespace arcprof::runtime {

// The node's one record with these flags, made if need be. Null if the file is full.
inline format::Sample* sample_without_address(const GlobalLock& guard, const Node& node,
                                              std::uint32_t flags) {
  const InternKey key{InternKind::kSample, ref_of(&node), flags};
  if (const Ref known = find_interned(guard, key)) return &at<format::Sample>(known);
  auto* sample = allocate<format::Sample>(guard);
  if (sample == nullptr) return nullptr;
  sample->node = ref_of(&node);
  sample->flags = flags;
  intern(guard, key, ref_of(sample));
  return sample;
}

}  // namespace arcprof::runtime
