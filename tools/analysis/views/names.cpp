#include "tools/analysis/views/names.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <numeric>
#include <tuple>

#include "names/names.h"

namespace arcprof::analysis {
namespace {

using profile::Function;

constexpr std::size_t kWidthForOverloads = 100;
constexpr std::size_t kLongestShortName = 2000;  // the call graph repeats it for every arc

// The groups of two or more among `ids` that have equal names.
std::vector<std::vector<Id>> clashes(const std::vector<Id>& ids,
                                     const std::vector<std::string>& names) {
  std::map<std::string_view, std::vector<Id>> by_name;
  for (const Id id : ids) by_name[names[id]].push_back(id);
  std::vector<std::vector<Id>> groups;
  for (auto& [name, group] : by_name) {
    if (group.size() > 1) groups.push_back(std::move(group));
  }
  return groups;
}

// Renames each clashing group, unless its new names would all be equal again.
template <typename Rename>
void tell_apart(const std::vector<Id>& ids, std::vector<std::string>& names, Rename rename) {
  for (const std::vector<Id>& group : clashes(ids, names)) {
    std::vector<std::string> renamed(group.size());
    std::ranges::transform(group, renamed.begin(), rename);
    if (std::ranges::count(renamed, renamed.front()) == std::ssize(renamed)) continue;
    for (std::size_t i = 0; i < group.size(); ++i) names[group[i]] = std::move(renamed[i]);
  }
}

void number_clashes(const std::vector<Id>& ids, std::vector<std::string>& names) {
  for (const std::vector<Id>& group : clashes(ids, names)) {
    for (std::size_t i = 0; i < group.size(); ++i) names[group[i]] += fmt::format(" #{}", i + 1);
  }
}

std::string spell(const Function& function, NameLength length, std::size_t width) {
  const bool is_demangled = function.name != function.symbol && !function.placeholder;
  std::string name = length == NameLength::kShort && is_demangled
                         ? names::short_name(function.symbol, width)
                         : function.name;
  if (length == NameLength::kShort && name.size() > kLongestShortName)
    name.replace(kLongestShortName, std::string::npos, "...");
  if (function.inlined) return name_inlined(function.symbol, length, width) + " (inlined)";
  return name.empty() ? "[unnamed]" : name;
}

std::vector<std::string> distinct_names(const profile::Profile& profile, const CallGraph& graph,
                                        NameLength length) {
  const auto function_of = [&](Id vertex) -> const Function& {
    return profile.functions[graph.vertices[vertex].function];
  };
  std::vector<std::string> names;
  std::map<Id, std::vector<Id>> by_object;
  for (Id id = 0; id < graph.vertices.size(); ++id) {
    names.push_back(spell(function_of(id), length, kUsualNameWidth));
    by_object[function_of(id).object].push_back(id);
  }
  for (auto& [object, ids] : by_object) {
    // So that the numbers do not depend on which function happened to run first.
    std::ranges::sort(ids, {}, [&](Id id) {
      const Function& function = function_of(id);
      return std::tie(function.symbol, function.file, function.line);
    });
    tell_apart(ids, names,
               [&](Id id) { return spell(function_of(id), length, kWidthForOverloads); });
    tell_apart(ids, names,
               [&](Id id) { return function_of(id).region ? names[id] + " (region)" : names[id]; });
    tell_apart(ids, names, [&](Id id) {
      const std::string& file = function_of(id).file;
      return file.empty() ? names[id] : fmt::format("{} ({})", names[id], base_name(file));
    });
    number_clashes(ids, names);
  }
  return names;
}

}  // namespace

std::string base_name(const std::string& path) { return path.substr(path.rfind('/') + 1); }

std::string without_template_arguments(const std::string& plain_name) {
  const bool is_instance = plain_name.ends_with('>') && !plain_name.starts_with("operator");
  return is_instance ? plain_name.substr(0, plain_name.find('<')) : plain_name;
}

std::string name_inlined(const std::string& symbol, NameLength length, std::size_t width) {
  if (symbol.empty()) return "[unnamed]";
  if (length == NameLength::kFull) return names::full_name(symbol);
  const std::string plain = without_template_arguments(symbol);
  return plain != symbol && symbol.size() > width ? plain + "<...>"
                                                  : names::short_name(symbol, width);
}

std::vector<std::string> name_objects(const profile::Profile& profile) {
  std::vector<std::string> names;
  names.reserve(profile.objects.size());
  for (const profile::Object& object : profile.objects) names.push_back(base_name(object.path));
  std::vector<Id> ids(names.size());
  std::iota(ids.begin(), ids.end(), Id{0});
  tell_apart(ids, names, [&](Id id) { return profile.objects[id].path; });
  number_clashes(ids, names);
  return names;
}

std::vector<FunctionName> name_functions(const profile::Profile& profile, const CallGraph& graph,
                                         NameLength length) {
  const std::vector<std::string> objects = name_objects(profile);
  const std::string program =
      profile.processes.empty() ? "" : base_name(profile.processes.front().program);
  const std::vector<std::string> names = distinct_names(profile, graph, length);

  std::vector<FunctionName> result;
  result.reserve(names.size());
  for (Id id = 0; id < names.size(); ++id) {
    const ObjectId object = profile.functions[graph.vertices[id].function].object;
    const std::string place = object == kNone ? "" : objects[object];
    const bool implied = place.empty() || place == program;
    result.push_back({.name = names[id],
                      .object = place,
                      .qualified = implied ? names[id] : names[id] + "@" + place});
  }
  return result;
}

}  // namespace arcprof::analysis
