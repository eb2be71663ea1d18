// What a reader must know of a recording before trusting its figures, though nothing is wrong.
#pragma once

#include <string>
#include <vector>

#include "tools/formats/common/results.h"

namespace arcprof::formats {

struct Notice {
  std::string label;  // such as "Window:"
  std::string text;
};

std::vector<Notice> notices_of(const Results& results);

}  // namespace arcprof::formats
