// Which functions and threads a user's pattern means.
#pragma once

#include <string>
#include <vector>

#include "tools/profile/model/profile.h"
#include "tools/support/error.h"

namespace arcprof::analysis {

class PatternError : public Error {
 public:
  using Error::Error;
};

// Throws PatternError if it can be neither a regular expression nor a function's whole name.
void check_function_pattern(const std::string& pattern);

// Indexed like Profile::functions. The expression is sought in names without their parameters and
// template arguments, so that "std::" does not match "add(std::string)"; it sees those, or
// "@object", only if it has their punctuation. A whole name needs no escaping. Throws PatternError.
std::vector<bool> match_functions(const profile::Profile& profile, const std::string& pattern);

// Indexed like Profile::threads: by id or whole name, or else "main" for each process's first, or
// else by a regular expression in the name.
std::vector<bool> match_threads(const profile::Profile& profile, const std::string& pattern);

}  // namespace arcprof::analysis
