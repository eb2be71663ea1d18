// Templates, exceptions and tail calls in bulk.
#include <cstdio>
#include <nlohmann/json.hpp>

int main() {
  try {
    const auto value = nlohmann::json::parse(R"({"a": [1, 2.5, "three"]})");
    std::puts(value.dump().c_str());
    std::puts(value.at("b").dump().c_str());
  } catch (const std::exception&) {
    std::puts("no b");
  }
}
