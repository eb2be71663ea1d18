#pragma once

#include <string>

namespace arcprof::manual {

// Fills in the outline: its line %COMMANDS% from the commands' descriptions, and %VARIABLES% from
// the tables in the manual's page of variables.
std::string man_page(const std::string& outline_path, const std::string& variables_path);

}  // namespace arcprof::manual
