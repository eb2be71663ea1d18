#include "tools/analysis/diff/matching.h"

#include <algorithm>
#include <array>
#include <functional>
#include <map>
#include <optional>
#include <set>

#include "tools/analysis/views/names.h"

namespace arcprof::analysis {
namespace {

using profile::Id;

constexpr std::size_t kMostFoldersCompared = 8;

bool is_number(std::string_view text) {
  return !text.empty() && text.find_first_not_of("0123456789") == std::string_view::npos;
}

// The base name and so many folders above it.
std::string tail_of(const std::string& path, std::size_t folders) {
  std::size_t start = path.size();
  for (std::size_t parts = 0; parts <= folders; ++parts) {
    start = start == 0 ? std::string::npos : path.rfind('/', start - 1);
    if (start == std::string::npos) return path;
  }
  return path.substr(start + 1);
}

// A function that was made static, or moved into an unnamed namespace, is still the same.
std::string name_of(const BuiltFunction& function) {
  constexpr std::string_view kUnnamed = "(anonymous namespace)::";
  std::string name = function.region ? "r" : "f";
  std::string_view rest = function.name;
  for (std::size_t at = 0; (at = rest.find(kUnnamed)) != std::string_view::npos;) {
    name += rest.substr(0, at);
    rest.remove_prefix(at + kUnnamed.size());
  }
  return name += rest;
}

std::string operator/(const std::string& left, const std::string& right) {
  return left + '\0' + right;
}

class Matcher {
 public:
  Matcher(const std::vector<BuiltFunction>& before, const std::vector<BuiltFunction>& after)
      : before_(before), after_(after) {
    for (const BuiltFunction& function : before) files_before_.insert(base_name(function.file));
    for (const BuiltFunction& function : after) files_after_.insert(base_name(function.file));
  }

  std::vector<Match> run() && {
    std::map<std::string, Match> namesakes;
    for (Id id = 0; id < before_.size(); ++id) namesakes[name_of(before_[id])].before.push_back(id);
    for (Id id = 0; id < after_.size(); ++id) namesakes[name_of(after_[id])].after.push_back(id);
    for (auto& [name, group] : namesakes) {
      if (group.before.size() > 1 || group.after.size() > 1) {
        tell_apart(group);
      } else {
        matches_.push_back(std::move(group));
      }
    }
    return std::move(matches_);
  }

 private:
  using Key = std::function<std::string(const BuiltFunction&)>;
  using Accept = std::function<bool(const Match&)>;

  // From the strongest evidence to the weakest.
  void tell_apart(Match& left) {
    const Accept pairs = [](const Match& match) {
      return match.before.size() == 1 && match.after.size() == 1;
    };
    const Accept both = [](const Match& match) {
      return !match.before.empty() && !match.after.empty();
    };
    take(left, pairs, [](const auto& f) { return f.symbol / f.object_path / f.file; });
    for (std::size_t folders = kMostFoldersCompared + 1; folders-- > 0;) {
      take(left, pairs,
           [=](const auto& f) { return f.symbol / f.object / tail_of(f.file, folders); });
    }
    take(left, both, [](const auto& f) { return f.symbol / f.object / base_name(f.file); });
    take(left, both, [](const auto& f) { return f.object / base_name(f.file); });
    // Its library was renamed, or its file was.
    take(left, pairs, [](const auto& f) { return base_name(f.file); });
    take(
        left, [&](const Match& match) { return pairs(match) && may_be_renamed(match); },
        [](const auto& f) { return f.object; });
    take(
        left, [](const Match& /*alone*/) { return true; },
        [](const auto& f) { return f.object / f.file; });
  }

  // Moves the groups that have equal keys and are accepted from `left` to the matches.
  void take(Match& left, const Accept& accept, const Key& key) {
    std::map<std::string, Match> groups;
    for (const Id id : left.before) groups[key(before_[id])].before.push_back(id);
    for (const Id id : left.after) groups[key(after_[id])].after.push_back(id);
    left = {};
    for (auto& [equal, group] : groups) {
      if (accept(group)) {
        matches_.push_back(std::move(group));
      } else {
        left.before.insert(left.before.end(), group.before.begin(), group.before.end());
        left.after.insert(left.after.end(), group.after.begin(), group.after.end());
      }
    }
  }

  [[nodiscard]] bool may_be_renamed(const Match& match) const {
    const std::string old_file = base_name(before_[match.before[0]].file);
    const std::string new_file = base_name(after_[match.after[0]].file);
    return old_file.empty() || new_file.empty() ||
           (!files_after_.contains(old_file) && !files_before_.contains(new_file));
  }

  const std::vector<BuiltFunction>& before_;
  const std::vector<BuiltFunction>& after_;
  std::set<std::string> files_before_;
  std::set<std::string> files_after_;
  std::vector<Match> matches_;
};

}  // namespace

std::string stable_symbol(std::string_view symbol) {
  // Others, such as a coroutine's ".resume" and ".destroy", name different code.
  static constexpr std::array<std::string_view, 12> kSuffixes = {
      "llvm", "__uniq",      "lto_priv",   "constprop", "isra",    "part",
      "cold", "specialized", "localalias", "argprom",   "argelim", "cfi"};
  symbol = symbol.substr(0, symbol.find('@'));
  std::size_t dot = symbol.find('.', 1);
  std::string stable(symbol.substr(0, dot));
  while (dot != std::string_view::npos) {
    const std::size_t start = dot + 1;
    dot = symbol.find('.', start);
    const std::string_view suffix = symbol.substr(start, dot - start);
    if (!is_number(suffix) && std::ranges::count(kSuffixes, suffix) == 0)
      stable.append(".").append(suffix);
  }
  return stable;
}

bool is_piece(std::string_view symbol) {
  return symbol.find(".part.") != std::string_view::npos ||
         symbol.find(".cold") != std::string_view::npos;
}

std::string stable_object(const std::string& path) {
  std::string name = base_name(path);
  const std::size_t suffix = name.rfind(".so");
  if (suffix == std::string::npos || (suffix + 3 < name.size() && name[suffix + 3] != '.'))
    return name;
  name.resize(suffix);
  const std::size_t version = name.find_first_of("-.", name.find_last_not_of("0123456789.-") + 1);
  return name.substr(0, version) + ".so";
}

std::vector<Match> match_functions(const std::vector<BuiltFunction>& before,
                                   const std::vector<BuiltFunction>& after) {
  return Matcher(before, after).run();
}

}  // namespace arcprof::analysis
