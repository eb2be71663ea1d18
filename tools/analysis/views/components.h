#pragma once

#include <vector>

#include "tools/profile/model/profile.h"

namespace arcprof::analysis {

// The strongly connected components of a directed graph of any depth, single vertices included.
std::vector<std::vector<profile::Id>> strong_components(
    const std::vector<std::vector<profile::Id>>& successors);

}  // namespace arcprof::analysis
