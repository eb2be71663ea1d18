// Names, times and sentences, as the text outputs print them.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "tools/analysis/views/names.h"
#include "tools/formats/common/results.h"

namespace arcprof::formats {

// One line of valid UTF-8 that cannot steer a terminal: every other byte becomes \xNN.
std::string printable(std::string_view text);

// Indexed like CallGraph::vertices.
std::vector<analysis::FunctionName> printable_names(const Results& results,
                                                    analysis::NameLength length);

// The same, as one distinct string each: only namesakes in different objects have "@object".
std::vector<std::string> distinct_names(const Results& results, analysis::NameLength length);

// Such names, fitted into so many columns. Each has its function's symbol in `symbols`.
std::vector<std::string> brief_names(const std::vector<std::string>& distinct,
                                     const std::vector<std::string>& symbols, std::size_t columns);

std::string command_line(const profile::Process& process);

// "1 thread", "2 threads".
std::string count_of(std::uint64_t count, std::string_view one, std::string_view many);

}  // namespace arcprof::formats
