#pragma once

#include <nlohmann/json.hpp>
#include <string>

namespace arcprof::formats {

using Json = nlohmann::ordered_json;

// One line of ASCII, whatever bytes its strings hold.
inline std::string dump(const Json& value) {
  return value.dump(-1, ' ', /*ensure_ascii=*/true, Json::error_handler_t::replace);
}

}  // namespace arcprof::formats
