// The report for a terminal: a heading, then the chosen sections.
#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <string>
#include <vector>

#include "tools/analysis/views/names.h"
#include "tools/formats/common/results.h"
#include "tools/support/terminal.h"

namespace arcprof::formats {

// kUsual is total time in the tree, and self time elsewhere.
enum class SortKey : std::uint8_t { kUsual, kSelf, kTotal, kCallCount, kWait, kName };

struct ReportOptions {
  static constexpr std::size_t kUnlimited = std::numeric_limits<std::size_t>::max();

  // Choosing no section chooses the summary on a terminal, and else the next three and the ranks.
  bool summary = false;
  bool objects = false;
  bool flat = false;
  bool graph = false;
  bool tree = false;
  bool bottom_up = false;
  bool threads = false;
  bool ranks = false;
  bool heap = false;
  bool waits = false;
  bool locks = false;
  bool unused = false;
  std::size_t top = kUnlimited;  // functions, contexts or threads in each section
  SortKey sort = SortKey::kUsual;
  analysis::NameLength names = analysis::NameLength::kShort;
  Terminal terminal{};
  std::vector<std::string> arguments{};  // what another command needs to read the same figures
};

std::string report(const Results& results, const ReportOptions& options);

}  // namespace arcprof::formats
