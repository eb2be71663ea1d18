#include "tools/analysis/budget/rules.h"

#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>
#include <array>

#include "arcprof/internal/typed_text.h"
#include "tools/support/error.h"

namespace arcprof::analysis {
namespace {

using profile::Unit;

constexpr std::size_t kLongestRule = 4096;

struct UnitName {
  const char* name;
  Unit unit;
  double factor;
};

constexpr std::array<UnitName, 13> kUnitNames{{{"b", Unit::kBytes, 1},
                                               {"kb", Unit::kBytes, 1e3},
                                               {"mb", Unit::kBytes, 1e6},
                                               {"gb", Unit::kBytes, 1e9},
                                               {"kib", Unit::kBytes, 0x1p10},
                                               {"mib", Unit::kBytes, 0x1p20},
                                               {"gib", Unit::kBytes, 0x1p30},
                                               {"ns", Unit::kNanoseconds, 1},
                                               {"us", Unit::kNanoseconds, 1e3},
                                               {"\u00b5s", Unit::kNanoseconds, 1e3},
                                               {"\u03bcs", Unit::kNanoseconds, 1e3},
                                               {"ms", Unit::kNanoseconds, 1e6},
                                               {"s", Unit::kNanoseconds, 1e9}}};

const UnitName* find_unit(llvm::StringRef word) {
  const auto* found = std::ranges::find_if(
      kUnitNames, [&](const UnitName& unit) { return word.equals_insensitive(unit.name); });
  return found != kUnitNames.end() ? found : nullptr;
}

std::string without_quotes(const std::string& text) {
  static const RE2 kQuoted(R"([`'"‘’“”„](.+)[`'"‘’“”])");
  std::string inner;
  return RE2::FullMatch(text, kQuoted, &inner) ? inner : text;
}

// Returns what follows it.
std::string take_amount(const std::string& text, Rule& rule) {
  static const RE2 kAmount(R"((\d+(?:\.\d+)?)([^\d\s.,_']\S*)? (\D.*))");
  static const RE2 kLikeThousands(R"([1-9]\d{0,2}\.\d{3})");
  std::string number;
  std::string suffix;
  std::string rest;
  if (!RE2::FullMatch(text, kAmount, &number, &suffix, &rest) ||
      llvm::StringRef(number).getAsDouble(rule.most)) {
    throw Error("'at most' needs a plain number, such as 1000 or 2.5, and then what it counts");
  }
  const auto [next, after] = llvm::StringRef(rest).split(' ');
  if (suffix.empty() && find_unit(next) != nullptr) {
    suffix = next.str();
    rest = after.str();
  }
  if (suffix.empty()) {
    if (!RE2::FullMatch(number, kLikeThousands)) return rest;
    throw Error(
        fmt::format("{} might mean thousands. Leave out the point, or add a digit", number));
  }
  const UnitName* unit = find_unit(suffix);
  if (unit == nullptr) {
    throw Error(fmt::format(
        "'{}' is no unit. Use B, kB, MB, GB, KiB, MiB or GiB, or else ns, us, ms or s", suffix));
  }
  rule.most *= unit->factor;
  rule.unit = unit->unit;
  return rest;
}

// A metric may be written as one would say it: "leaked bytes", "allocation" or "running time".
void take_measure(const std::string& text, Rule& rule) {
  static const RE2 kMetric(
      R"((?i)(?:of )?(library[- ]calls?|[a-z-]+(?: bytes| blocks| blame)?)(?: time| allocations?)?)");
  static const RE2 kCallsOf(R"((?i)calls? (?:of|to) (.+))");
  static const RE2 kNamedCalls(R"((?i)(.+) calls?)");
  std::string name;
  if (RE2::FullMatch(without_quotes(text), kMetric, &name)) {
    rule.metric = llvm::StringRef(name).lower();
    std::ranges::replace(rule.metric, ' ', '-');
    if (rule.metric.ends_with("call") || rule.metric == "allocation") rule.metric += 's';
  } else if (RE2::FullMatch(text, kCallsOf, &name) || RE2::FullMatch(text, kNamedCalls, &name)) {
    rule.callee = without_quotes(name);
  } else {
    throw Error(fmt::format(
        "'{}' is neither a metric nor 'FUNCTION calls'. After either may come 'below FUNCTION' or "
        "'for each FUNCTION'",
        text));
  }
}

void parse_rule(Rule& rule) {
  static const RE2 kRule(
      R"((?i)(?:no|(at most)) (.+?)(?: (?:below|under|(for each|per)) (.+?))?\.?)");
  std::string at_most;
  std::string measure;
  std::string for_each;
  if (rule.text.size() > kLongestRule)
    throw Error(fmt::format("a rule may have at most {} characters", kLongestRule));
  if (!RE2::FullMatch(rule.text, kRule, &at_most, &measure, &for_each, &rule.subject)) {
    throw Error(
        "a rule is in UTF-8, and starts with 'no' or 'at most', as in 'no allocations below "
        "audio_callback'");
  }
  take_measure(at_most.empty() ? measure : take_amount(measure, rule), rule);
  rule.subject = without_quotes(rule.subject);
  rule.for_each = !for_each.empty();
}

}  // namespace

std::vector<Rule> parse_budget(std::string_view bytes, const std::string& name) {
  static const RE2 kBlanks(R"([\pZ\x{200b}]+)");
  if (bytes.size() > kLargestBudget || bytes.starts_with("\x89"
                                                         "ARC"))
    throw Error(name + " is no budget, which is a text file of up to 1 MB. Name the budget first");
  const std::string text = plain_text({bytes.data(), bytes.size()});
  std::vector<Rule> rules;
  llvm::StringRef rest = text;
  for (std::size_t number = 1; !rest.empty(); ++number) {
    llvm::StringRef line;
    std::tie(line, rest) = rest.split('\n');
    Rule rule{number, line.str()};
    RE2::GlobalReplace(&rule.text, kBlanks, " ");
    rule.text = without_comment(llvm::StringRef(rule.text).trim()).str();
    if (rule.text.empty()) continue;
    try {
      parse_rule(rule);
    } catch (const Error& error) {
      throw Error(fmt::format("{}:{}: {}", name, number, error.what()));
    }
    rules.push_back(std::move(rule));
  }
  if (rules.empty())
    throw Error(name + " has no rule. Write one such as 'at most 100 allocations'");
  return rules;
}

}  // namespace arcprof::analysis
