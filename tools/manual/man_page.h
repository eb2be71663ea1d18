#pragma once

#include <string>

namespace arcprof::manual {

// Fills in the outline: its line %COMMANDS% from the commands' descriptions, and %VARIABLES% from
// the table of environment variables.
std::string man_page(const std::string& outline_path);

}  // namespace arcprof::manual
