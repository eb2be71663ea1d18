#pragma once

#include <cstddef>
#include <utility>
#include <vector>

#include "tools/profile/model/profile.h"

namespace arcprof::analysis {

profile::Warning counted_twice();

// Notices a snapshot or a merged file that is read together with what it was made from.
class DuplicateInputs {
 public:
  void add_recorded(const profile::Process& process);
  // `file` is any number that tells the merged files apart.
  void add_merged(const profile::Process& process, std::size_t file);

  [[nodiscard]] bool any();

 private:
  std::vector<std::pair<std::size_t, std::size_t>> seen_;  // a process's hash, and its source
};

}  // namespace arcprof::analysis
