#include "tools/profile/model/warnings.h"

#include <fmt/core.h>

#include <algorithm>
#include <iterator>

namespace arcprof::profile {

std::vector<std::string> first_few(std::vector<std::string> sentences, const char* rest) {
  constexpr std::size_t kMost = 10;
  if (const std::size_t all = sentences.size(); all > kMost) {
    sentences.resize(kMost);
    sentences.push_back(fmt::format("{} more {}.", all - kMost, rest));
  }
  return sentences;
}

std::vector<std::string> sentences_of(const std::vector<Warning>& warnings) {
  using enum Warning::Kind;
  std::vector<std::string> all;
  const auto add = [&](std::initializer_list<Warning::Kind> kinds, const char* rest) {
    std::vector<std::string> group;
    for (const Warning& warning : warnings) {
      if (std::ranges::count(kinds, warning.kind) != 0) group.push_back(warning.sentence());
    }
    if (rest != nullptr) group = first_few(std::move(group), rest);
    std::ranges::move(group, std::back_inserter(all));
  };
  add({kDamagedFile}, "files are damaged");
  add({kRefusedFile}, "files are left out");
  add({kOther, kEnding, kCountedTwice}, nullptr);
  add({kMissingBinary}, "binaries are missing or have changed");
  return all;
}

}  // namespace arcprof::profile
