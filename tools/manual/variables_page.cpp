#include "tools/manual/variables_page.h"

#include <fmt/core.h>

#include "tools/cli/environment.h"

namespace arcprof::manual {
namespace {

constexpr char kPageStart[] = R"(# Environment variables

<!-- Made from include/arcprof/internal/variables.h by the build target arcprof_update_docs. -->

An empty variable counts as not set.
)";

constexpr char kPageEnd[] = R"(
## Others

`arcprof record` [sets four variables](recording.md#what-the-command-does) for its program. The
runtime reads a process's [rank](clusters.md#ranks) from the variables of MPI and Slurm. The tool
follows `COLUMNS`, `NO_COLOR` and `TERM` [on a terminal](reports.md#on-a-terminal).
)";

}  // namespace

std::string meaning_of(const variables::Variable& variable) {
  const std::string values = cli::describe_values(variable);
  return fmt::format("{}{}. {}", variable.summary, values.empty() ? "" : " (" + values + ")",
                     variable.details);
}

std::string variables_page() {
  std::string text = kPageStart;
  for (const VariableGroup& group : kVariableGroups) {
    text += fmt::format("\n## {}\n\n", group.heading);
    if (group.introduction != nullptr) text += fmt::format("{}\n\n", group.introduction);
    text += "| variable | meaning |\n| --- | --- |\n";
    for (const variables::Variable* variable : variables::kAll) {
      if (variable->reader == group.reader)
        text += fmt::format("| `{}` | {} |\n", variable->name, meaning_of(*variable));
    }
  }
  return text + kPageEnd;
}

}  // namespace arcprof::manual
