#include "tools/profile/model/interner.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "names/names.h"

namespace arcprof::profile {
namespace {

template <typename ItemId, typename Item, typename Make>
ItemId intern(std::unordered_map<std::string, ItemId>& ids, List<ItemId, Item>& items,
              std::string key, Make make) {
  const auto [place, fresh] = ids.try_emplace(std::move(key), items.size());
  if (fresh) items.push_back(make());
  return place->second;
}

}  // namespace

ObjectId Interner::object(const std::string& path) {
  return intern(objects_, profile_->objects, path, [&] { return Object{path}; });
}

FunctionId Interner::function(Function function, std::uint64_t variant) {
  if (function.instrumented) profile_->objects[function.object].instrumented = true;
  std::string key = fmt::format("{} {} {} {} {}{}{}", Id{function.object}, function.instrumented,
                                function.region, variant, function.symbol, '\0', function.file);
  const std::uint32_t line = function.line;
  const bool hides_tail_call = function.hides_tail_call;
  const bool light = function.light;
  const FunctionId id = intern(functions_, profile_->functions, std::move(key), [&] {
    function.name = function.region ? function.symbol : names::full_name(function.symbol);
    variants_.push_back(variant);
    return std::move(function);
  });
  profile_->functions[id].hides_tail_call |= hides_tail_call;
  profile_->functions[id].light |= light;
  // Where builds disagree, the order of the files must not decide.
  profile_->functions[id].line = std::min(profile_->functions[id].line, line);
  return id;
}

FunctionId Interner::placeholder(const std::string& name, ObjectId object) {
  Function unknown;
  unknown.symbol = name;
  unknown.object = object;
  unknown.placeholder = true;
  return function(std::move(unknown));
}

LocationId Interner::location(Location location) {
  if (location.empty()) return kNone;
  std::string key;
  for (const SourceFrame& frame : location) {
    key += fmt::format("{} {}{}{}{}", frame.line, frame.file, '\0', frame.function, '\0');
  }
  return intern(locations_, profile_->locations, std::move(key),
                [&] { return std::move(location); });
}

}  // namespace arcprof::profile
