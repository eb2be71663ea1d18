// The rules of a budget file, which docs/budgets.md describes. Each line has the form
//
//   (no | at most AMOUNT) (METRIC | FUNCTION calls) [(below | for each) FUNCTION]
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "tools/profile/model/metrics.h"

namespace arcprof::analysis {

inline constexpr std::size_t kLargestBudget = 1 << 20;  // in bytes

struct Rule {
  std::size_t line = 0;
  std::string text{};
  double most = 0;
  std::optional<profile::Unit> unit{};  // none if the amount has none
  std::string metric{};                 // empty if it counts the calls of `callee`
  std::string callee{};
  std::string subject{};  // empty for the whole run
  bool for_each = false;  // the amount is for each call of the subject
};

// Throws Error, which gives `name` and the line, for a line that is no rule, and if there is none.
std::vector<Rule> parse_budget(std::string_view bytes, const std::string& name);

}  // namespace arcprof::analysis
