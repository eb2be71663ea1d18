#include "tools/analysis/read_profiles.h"

namespace arcprof::analysis {

Reading read_profiles(const std::vector<std::filesystem::path>& files,
                      const profile::LoadOptions& options) {
  Reading reading{profile::load(files, options), {}};
  reading.tree = attribute_time(reading.profile);
  return reading;
}

}  // namespace arcprof::analysis
