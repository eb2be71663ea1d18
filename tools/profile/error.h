#pragma once

#include <stdexcept>

namespace arcprof {

// A failure that the user can act on. The message names the cause and the remedy.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace arcprof
