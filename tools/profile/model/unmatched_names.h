// The names of ARCPROF_TIME, as the user is told about them.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "tools/profile/model/profile.h"

namespace arcprof::profile {

// A name by which ARCPROF_TIME finds the function: the symbol itself, if no other does.
std::string name_for_timing(const Function& function);

// For each name of ARCPROF_TIME that no function of the profile answers to: sentences that say why
// that may be, and give the nearest names.
std::vector<std::string> describe_unmatched(const std::set<std::string>& names,
                                            const Profile& profile);

}  // namespace arcprof::profile
