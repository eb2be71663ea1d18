// The parts of the report, each in a file of its own.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "tools/analysis/names.h"
#include "tools/formats/results.h"

namespace arcprof::formats {

using Names = std::vector<analysis::FunctionName>;  // from printable_names

std::string heading(const Results& results);
std::string objects_report(const Results& results, const Names& names);
std::string flat_profile(const Results& results, const Names& names, std::size_t top);
std::string graph_report(const Results& results, const Names& names, std::size_t top);

}  // namespace arcprof::formats
