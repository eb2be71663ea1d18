// Gives each object, function and place one id, however many processes and loads it appears in.
#pragma once

#include <string>
#include <unordered_map>
#include <vector>

#include "tools/profile/model/profile.h"

namespace arcprof::profile {

class Catalog {
 public:
  explicit Catalog(Profile& profile) : profile_(&profile) {}

  [[nodiscard]] Profile& profile() const { return *profile_; }

  Id object(const std::string& path);
  // `variant` keeps apart functions that nothing else does. Fills in the name.
  Id function(Function function, std::uint64_t variant = 0);
  [[nodiscard]] std::uint64_t variant_of(Id function) const { return variants_[function]; }
  Id placeholder(const std::string& name, Id object);
  Id location(Location location);  // kNone for an empty one

 private:
  Profile* profile_;
  std::unordered_map<std::string, Id> objects_;
  std::unordered_map<std::string, Id> functions_;
  std::unordered_map<std::string, Id> locations_;
  std::vector<std::uint64_t> variants_;
};

}  // namespace arcprof::profile
