#include "tools/analysis/filter/patterns.h"

#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>

#include "names/names.h"
#include "tools/analysis/views/names.h"

namespace arcprof::analysis {
namespace {

using profile::Function;
using profile::Profile;
using Spellings = std::vector<std::string>;

bool holds(const std::string& text, const char* part) {
  return text.find(part) != std::string::npos;
}

// As a regular expression, "f(int)" or "[unknown]" would match other names than its own.
bool may_be_whole_name(const std::string& pattern) {
  return holds(pattern, ")") || holds(pattern, "]");
}

void require_valid(const RE2& expression) {
  if (expression.ok()) return;
  throw PatternError(fmt::format("'{}' is not a regular expression ({}); put \\ before a plain {}",
                                 expression.pattern(), expression.error(), "( [ * + or ?"));
}

Spellings spellings(const Function& function, bool with_arguments) {
  if (function.name == function.symbol || function.placeholder) return {function.name};
  if (!with_arguments) return {names::bare_name(function.symbol)};
  return {function.name, names::short_name(function.symbol),
          names::short_name(function.symbol, kUsualNameWidth)};
}

Spellings with_places(const Profile& profile, const Function& function, const Spellings& names) {
  Spellings placed;
  for (const std::string& name : names) {
    if (function.object != kNone)
      placed.push_back(name + "@" + base_name(profile.objects[function.object].path));
    if (!function.file.empty()) placed.push_back(name + "@" + base_name(function.file));
    placed.push_back(name);
  }
  return placed;
}

template <typename Item, typename Test>
std::vector<bool> mark(const std::vector<Item>& items, Test test) {
  std::vector<bool> marks;
  marks.reserve(items.size());
  for (const Item& item : items) marks.push_back(test(item));
  return marks;
}

bool any(const std::vector<bool>& marks) {
  return std::find(marks.begin(), marks.end(), true) != marks.end();
}

}  // namespace

void check_function_pattern(const std::string& pattern) {
  if (pattern.empty()) throw PatternError("the pattern is empty");
  if (!may_be_whole_name(pattern)) require_valid(RE2(pattern, RE2::Quiet));
}

std::vector<bool> match_functions(const Profile& profile, const std::string& pattern) {
  const auto names_of = [&](const Function& function, bool with_arguments) {
    const Spellings names = spellings(function, with_arguments);
    return holds(pattern, "@") ? with_places(profile, function, names) : names;
  };
  if (may_be_whole_name(pattern)) {
    std::vector<bool> named = mark(profile.functions, [&](const Function& function) {
      return std::ranges::count(names_of(function, true), pattern) > 0;
    });
    if (any(named)) return named;
  }
  const RE2 expression(pattern, RE2::Quiet);
  require_valid(expression);
  const bool with_arguments = holds(pattern, "\\(") || holds(pattern, "<");
  return mark(profile.functions, [&](const Function& function) {
    return function.symbol == pattern ||
           std::ranges::any_of(names_of(function, with_arguments), [&](const std::string& name) {
             return RE2::PartialMatch(name, expression);
           });
  });
}

std::vector<bool> match_threads(const Profile& profile, const std::string& pattern) {
  std::vector<bool> named = mark(profile.threads, [&](const profile::Thread& thread) {
    return thread.name == pattern || (!thread.merged && std::to_string(thread.tid) == pattern);
  });
  if (!any(named) && pattern == "main") {
    named = mark(profile.threads, [&](const profile::Thread& thread) {
      return thread.tid == profile.processes[thread.process].pid;
    });
    if (std::ranges::any_of(profile.threads, &profile::Thread::merged)) {
      throw PatternError(
          "a merged file sums threads by name, so it has no main thread. Give --thread a name that "
          "`arcprof report --threads` lists");
    }
  }
  // The id of a thread that is not here must not match digits in another's name.
  if (any(named) || pattern.find_first_not_of("0123456789") == std::string::npos) return named;
  const RE2 expression(pattern, RE2::Quiet);
  require_valid(expression);
  return mark(profile.threads, [&](const profile::Thread& thread) {
    return RE2::PartialMatch(thread.name, expression);
  });
}

}  // namespace arcprof::analysis
