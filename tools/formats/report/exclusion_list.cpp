#include "tools/formats/report/exclusion_list.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>

#include "tools/formats/common/text.h"

namespace arcprof::formats {
namespace {

// A symbol may hold any byte, and some mean something in a list.
std::string pattern_for(std::string symbol) {
  const auto is_odd = [](unsigned char c) {
    return std::isalnum(c) == 0 && c != '_' && c != '.' && c != '$';
  };
  std::erase_if(symbol, [](char c) { return c == ' ' || c == '\t'; });  // matching ignores them
  std::ranges::replace_if(symbol, is_odd, '?');
  return symbol;
}

std::string remark_on(const analysis::HookCost& cost, double all_ns) {
  std::string remark = fmt::format("{:.1f}%, {} calls", percent(cost.ns, all_ns), cost.calls);
  if (cost.name != pattern_for(cost.symbol)) remark += ": " + printable(cost.name);
  return remark;
}

}  // namespace

std::string exclusion_list(const analysis::Exclusions& exclusions) {
  if (exclusions.functions.empty()) {
    return "# No function is called often enough to be worth excluding.\n";
  }
  std::string list = fmt::format(
      "# Excluding {} removes about {:.0f}% of the hooks' cost in this run.\n"
      "# Compile with -fplugin-arg-arcprof-list=FILE, or arcprof-cc --arcprof-list=FILE.\n",
      count_of(exclusions.functions.size(), "function", "functions"),
      percent(exclusions.ns, exclusions.all_ns));
  for (const analysis::HookCost& cost : exclusions.functions) {
    list += fmt::format("exclude {}  # {}\n", pattern_for(cost.symbol),
                        remark_on(cost, exclusions.all_ns));
  }
  return list;
}

}  // namespace arcprof::formats
