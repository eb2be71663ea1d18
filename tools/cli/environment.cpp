#include "tools/cli/environment.h"

#include <fmt/core.h>

namespace arcprof::cli {

std::string describe_values(const variables::Variable& variable) {
  std::string text;
  variables::describe_values(variable, [&](const char* part) { text += part; });
  if (variable.fallback == nullptr) return text;
  return fmt::format("{}{}by default {}", text, text.empty() ? "" : "; ", variable.fallback);
}

std::string environment_help() {
  std::string text = "Environment:";
  for (const variables::Variable* variable : variables::kAll) {
    text += fmt::format("\n  {:28}{}", variable->name, variable->summary);
    if (const std::string values = describe_values(*variable); !values.empty())
      text += fmt::format(" ({})", values);
  }
  return text;
}

}  // namespace arcprof::cli
