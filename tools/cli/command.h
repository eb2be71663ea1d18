// A command's description. The parser, the help, the man page and the shell's completion are all
// made from it, and only command_line.cpp includes CLI11, which is slow to compile.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <stdexcept>
#include <string>
#include <vector>

namespace arcprof::cli {

enum ExitStatus : std::uint8_t { kSuccess = 0, kFailure = 1, kWrongUsage = 2 };

class UsageError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

struct Option {
  std::string names;  // such as "-o,--output", or "PROFILE" for a positional argument
  std::string value;  // what the help calls it; empty for a flag and a positional argument
  std::string help;
  std::function<void(const std::string&)> take;  // for each use; may throw UsageError
  bool required = false;
  bool repeatable = false;
  std::vector<std::string> choices{};  // empty if any value will do

  [[nodiscard]] bool is_positional() const { return !names.starts_with('-'); }
};

class Command {
 public:
  virtual ~Command() = default;

  [[nodiscard]] virtual std::string name() const = 0;
  [[nodiscard]] virtual std::string summary() const = 0;
  // They store their values in this object.
  virtual std::vector<Option> options() { return {}; }
  // Offers the words after "--", untouched. If this declines, they are positional arguments.
  virtual bool take_trailing_words(const std::vector<std::string>& /*words*/) { return false; }
  // Returns the exit status. Throws UsageError or Error.
  virtual int run() = 0;
};

// In the order of the help.
const std::vector<Command*>& commands();

void register_command(Command& command, int place);

// Each command's file defines one, so that no list has to name them all.
template <typename Kind>
class Registered {
 public:
  explicit Registered(int place) noexcept {
    static Kind command;
    register_command(command, place);
  }
};

// For Option::take.
std::function<void(const std::string&)> set_true(bool& flag);
std::function<void(const std::string&)> store(std::string& text);  // refuses an empty one
std::function<void(const std::string&)> append_to(std::vector<std::string>& texts);
std::function<void(const std::string&)> store_positive(std::size_t& count);
std::function<void(const std::string&)> store_number(double& number);  // finite, not negative

}  // namespace arcprof::cli
