#pragma once

#include <string>

#include "tools/analysis/views/names.h"
#include "tools/formats/common/results.h"

namespace arcprof::formats {

// gprof reads one executable. So every function of every object gets an address in an invented
// one, which holds nothing but symbols.
struct GmonFiles {
  std::string gmon_out;
  std::string symbols_elf;
};

GmonFiles gmon(const Results& results, analysis::NameLength length);

}  // namespace arcprof::formats
