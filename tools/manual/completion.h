// The scripts that complete arcprof's command line, made from the commands' descriptions.
#pragma once

#include <string>

namespace arcprof::manual {

std::string bash_completion();
std::string zsh_completion();

}  // namespace arcprof::manual
