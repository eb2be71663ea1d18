// The hooks count untimed calls by caller and callee, and a work build counts how often each call
// instruction ran. Where the two agree, the calls get their sites.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "tools/profile/model/mark.h"

namespace arcprof::profile {

struct SiteCount {
  ContextId context;
  std::string_view callee;  // its symbol; empty for an indirect call
  LocationId site;
  std::uint64_t calls;
};

// Splits the edges of the profile's last process.
void place_calls(std::vector<SiteCount> sites, Profile& profile, const Mark& mark);

}  // namespace arcprof::profile
