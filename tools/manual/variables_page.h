// The manual's page of environment variables, made from their one table.
#pragma once

#include <string>

#include "arcprof/internal/variables.h"

namespace arcprof::manual {

struct VariableGroup {
  variables::Reader reader;
  const char* heading;
  const char* introduction;  // in Markdown; may be null
};

inline constexpr VariableGroup kVariableGroups[] = {
    {variables::Reader::kRuntime, "For a profiled program",
     "The runtime reads these when the program starts, whether it was built with arcprof or runs\n"
     "under `arcprof record`. A bad value gets [one line on\n"
     "stderr](recording.md#when-recording-fails)."},
    {variables::Reader::kProgram, "For finding the runtime", nullptr},
    {variables::Reader::kWrapper, "For the compiler wrappers",
     "The option `--arcprof-compiler=COMMAND` [overrides both of\n"
     "these](building.md#choosing-the-real-compiler)."},
};

// All that the table says of a variable, in Markdown.
std::string meaning_of(const variables::Variable& variable);

// The text of docs/variables.md.
std::string variables_page();

}  // namespace arcprof::manual
