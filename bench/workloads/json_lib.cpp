// Parses, copies, edits and prints JSON: C++ templates, with much time in libc and libstdc++.
#include <nlohmann/json.hpp>
#include <string>

std::string json_roundtrip(const std::string& text) {
  const auto parsed = nlohmann::json::parse(text);
  nlohmann::json copy = parsed;
  for (auto& record : copy) record["n"] = record["tags"].size();
  return copy.dump(1);
}
