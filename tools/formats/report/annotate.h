// One function's source lines with their time, or their share of another metric.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "tools/analysis/views/line_profile.h"
#include "tools/analysis/views/names.h"
#include "tools/formats/common/results.h"

namespace arcprof::formats {

// The lines of a source file; none if it cannot be read.
using ReadSource = std::function<const std::vector<std::string>&(const std::string& file)>;

// `places` are the vertex's. Throws Error if no line of the function is known.
std::string annotate(const Results& results, VertexId vertex, const analysis::Places& places,
                     analysis::NameLength length, const ReadSource& read_source);

}  // namespace arcprof::formats
