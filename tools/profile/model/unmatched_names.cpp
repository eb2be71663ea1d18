#include "tools/profile/model/unmatched_names.h"

#include <fmt/format.h>
#include <llvm/ADT/StringRef.h>

#include <algorithm>

#include "arcprof/internal/timed_names.h"
#include "names/names.h"

namespace arcprof::profile {
namespace {

constexpr std::size_t kNamesOffered = 3;
constexpr std::size_t kMostNamesChecked = 100;
constexpr std::size_t kLongestNameCompared = 200;

bool answers_to(const Function& function, std::string_view name) {
  return timed_names::matches({name.data(), name.data() + name.size()}, function.symbol.c_str());
}

std::string last_part(const std::string& name) {
  const std::size_t colons = name.rfind("::");
  return colons == std::string::npos ? name : name.substr(colons + 2);
}

std::size_t letters_apart(llvm::StringRef a, llvm::StringRef b) {
  return llvm::StringRef(a.take_back(kLongestNameCompared).lower())
      .edit_distance(b.take_back(kLongestNameCompared).lower());
}

// A wrong or missing scope counts for less than a wrong letter in the function's own name.
std::vector<std::string> nearest_to(const std::string& name, const Profile& profile) {
  const std::string wanted = name.substr(0, name.find('(', 1));
  const std::string own = last_part(wanted);
  std::set<std::tuple<std::size_t, std::size_t, std::string>> ranked;
  for (const Function& function : profile.functions) {
    if (!function.has_contexts()) continue;
    const std::string bare = names::bare_name(function.symbol);
    const std::string other = last_part(bare);
    const bool is_part = own.size() >= 4 && other.find(own) != std::string::npos;
    const std::size_t apart = std::min(letters_apart(own, other), is_part ? 2 : own.size());
    if (apart <= std::max<std::size_t>(own.size() / 3, 2) && apart < own.size())
      ranked.emplace(apart, letters_apart(wanted, bare), name_for_timing(function));
  }
  std::vector<std::string> nearest;
  for (const auto& each : ranked) {
    if (nearest.size() < kNamesOffered) nearest.push_back(std::get<std::string>(each));
  }
  return nearest;
}

std::string offer_other_names(const std::string& name, const Profile& profile) {
  const std::vector<std::string> nearest = nearest_to(name, profile);
  return nearest.empty() ? "It may have been inlined, or built without hooks."
                         : fmt::format("The nearest: {}.", fmt::join(nearest, ", "));
}

}  // namespace

std::string name_for_timing(const Function& function) {
  std::string bare = names::bare_name(function.symbol);
  return answers_to(function, bare) ? bare : function.symbol;
}

std::vector<std::string> describe_unmatched(const std::set<std::string>& names,
                                            const Profile& profile) {
  std::vector<std::string> sentences;
  std::size_t checked = 0;
  for (const std::string& name : names) {
    if (++checked > kMostNamesChecked) break;
    bool is_known = false;
    bool can_be_timed = false;
    for (const Function& function : profile.functions) {
      if (!answers_to(function, name)) continue;
      is_known = true;
      can_be_timed |= function.has_contexts();
    }
    if (can_be_timed) continue;
    if (is_known) {
      sentences.push_back(fmt::format(
          "'{}' cannot be timed, since it has no hooks or only those of a light build. Build it "
          "with the flags that `arcprof flags` prints.",
          name));
      continue;
    }
    sentences.push_back(
        fmt::format("'{}' was to be timed, but no function that has run has that name. {}", name,
                    offer_other_names(name, profile)));
  }
  return first_few(std::move(sentences), "names to be timed have matched nothing");
}

}  // namespace arcprof::profile
