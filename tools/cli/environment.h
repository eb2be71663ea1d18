// Words for the table of environment variables, which the help and the manual share.
#pragma once

#include <string>

#include "arcprof/internal/variables.h"

namespace arcprof::cli {

// The valid values and the default, as in "auto, exact or off; by default auto". May be empty.
std::string describe_values(const variables::Variable& variable);

// The section of `arcprof --help` that lists the variables.
std::string environment_help();

}  // namespace arcprof::cli
