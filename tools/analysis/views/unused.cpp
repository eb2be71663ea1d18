#include "tools/analysis/views/unused.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>
#include <tuple>

#include "names/names.h"
#include "tools/profile/symbols/descriptors.h"
#include "tools/support/error.h"

namespace arcprof::analysis {
namespace {

std::string explain_gap(const profile::Object& object) {
  return fmt::format(
      "{} {}", object.path,
      !object.found_at ? "is known only from a merged file. Name the profiles that were merged."
      : object.found_at->empty()
          ? "is missing, or has changed since the run. Name a folder with the original by "
            "--search-path."
      : object.has_mcount
          ? "has lost its symbol table. Do not strip it."
          : "has no list of its functions. Build it with clang and this release's plugin, and "
            "keep its section headers.");
}

}  // namespace

Unused find_unused(const profile::Profile& profile) {
  // Each library has its own copy of an inline function, and the loader may use only the first.
  std::set<std::pair<std::string_view, std::string_view>> ran;
  for (const profile::Function& function : profile.functions) {
    if (function.instrumented && !function.inlined) ran.emplace(function.symbol, function.file);
  }
  Unused unused;
  for (const profile::ObjectId id : profile.objects.ids()) {
    const profile::Object& object = profile.objects[id];
    std::vector<profile::Function> found = profile::read_descriptors(object.found_at.value_or(""));
    if (object.has_mcount) {
      std::set<std::string_view> symbols;
      for (const profile::Function& function : profile.functions) {
        if (function.object != id || !function.instrumented) continue;
        symbols.insert(function.symbol);
        ran.emplace(function.symbol, "");
      }
      for (const profile::Function& function : found) symbols.erase(function.symbol);
      std::ranges::move(profile::find_hooked_functions(object.found_at.value_or(""), symbols),
                        std::back_inserter(found));
    }
    std::map<std::tuple<std::string, std::uint32_t, std::string>, profile::Function> listed;
    for (const profile::Function& function : found) {
      listed.try_emplace({function.file, function.line, function.symbol}, function)
          .first->second.inlined |= function.inlined;
    }
    if (listed.empty() && object.instrumented && object.path.starts_with('/'))
      unused.gaps.push_back(explain_gap(object));
    unused.instrumented += listed.size();
    for (auto& [place, function] : listed) {
      if (ran.contains({function.symbol, function.file})) continue;
      function.object = id;
      function.name = names::full_name(function.symbol);
      unused.functions.push_back(std::move(function));
    }
  }
  if (unused.instrumented == 0) {
    throw Error("cannot tell which functions never ran: " +
                (unused.gaps.empty()
                     ? "no code is instrumented. Build with the flag that `arcprof flags` prints."
                     : unused.gaps.front()));
  }
  return unused;
}

}  // namespace arcprof::analysis
