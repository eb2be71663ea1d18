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

std::string command_line(const profile::Process& process);

// Three digits and a unit, such as "4.20ms".
std::string duration(double ns);

// Prints seconds with as many decimals as suit a run of the given length.
class Seconds {
 public:
  explicit Seconds(double whole_ns);
  std::string operator()(double ns) const;

 private:
  int decimals_ = 2;
};

double percent(double part, double whole);

// "1 thread", "2 threads".
std::string count_of(std::uint64_t count, std::string_view one, std::string_view many);

// Whole nanoseconds, saturating.
std::uint64_t whole_ns(double ns);

}  // namespace arcprof::formats
