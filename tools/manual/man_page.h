#pragma once

#include <string>
#include <vector>

namespace arcprof::manual {

// Fills in the outline: its line %COMMANDS% from the commands' descriptions, and %VARIABLES% from
// those tables of the manual's pages whose first column is headed "variable".
std::string man_page(const std::string& outline_path, const std::vector<std::string>& page_paths);

}  // namespace arcprof::manual
