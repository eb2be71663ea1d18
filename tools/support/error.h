#pragma once

#include <cerrno>
#include <stdexcept>
#include <string>

namespace arcprof {

// A failure that the user can act on. The message names the cause and the remedy.
class Error : public std::runtime_error {
 public:
  explicit Error(const std::string& message, int code = EIO)
      : std::runtime_error(message), code_(code) {}

  [[nodiscard]] int code() const { return code_; }  // an errno value

 private:
  int code_;
};

}  // namespace arcprof
