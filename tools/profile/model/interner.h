// Gives each object, function and place one id, however many processes and loads it appears in.
#pragma once

#include <string>
#include <unordered_map>
#include <vector>

#include "tools/profile/model/profile.h"

namespace arcprof::profile {

class Interner {
 public:
  explicit Interner(Profile& profile) : profile_(&profile) {}

  [[nodiscard]] Profile& profile() const { return *profile_; }

  ObjectId object(const std::string& path);
  // `variant` keeps apart functions that nothing else does. Fills in the name.
  FunctionId function(Function function, std::uint64_t variant = 0);
  [[nodiscard]] std::uint64_t variant_of(FunctionId function) const { return variants_[function]; }
  FunctionId placeholder(const std::string& name, ObjectId object);
  LocationId location(Location location);  // kNone for an empty one

 private:
  Profile* profile_;
  std::unordered_map<std::string, ObjectId> objects_;
  std::unordered_map<std::string, FunctionId> functions_;
  std::unordered_map<std::string, LocationId> locations_;
  std::vector<std::uint64_t> variants_;
};

}  // namespace arcprof::profile
