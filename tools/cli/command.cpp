#include "tools/cli/command.h"

#include <algorithm>
#include <charconv>
#include <cmath>

namespace arcprof::cli {
namespace {

struct Registry {
  std::vector<int> places;
  std::vector<Command*> commands;
};

Registry& registry() {
  static Registry all;
  return all;
}

template <typename Number>
bool parse(const std::string& text, Number& number) {
  const char* end = text.data() + text.size();
  const auto [stop, error] = std::from_chars(text.data(), end, number);
  return stop == end && error == std::errc();
}

}  // namespace

const std::vector<Command*>& commands() { return registry().commands; }

void register_command(Command& command, int place) {
  Registry& all = registry();
  const auto index = std::ranges::upper_bound(all.places, place) - all.places.begin();
  all.places.insert(all.places.begin() + index, place);
  all.commands.insert(all.commands.begin() + index, &command);
}

std::function<void(const std::string&)> set_true(bool& flag) {
  return [&flag](const std::string& /*none*/) { flag = true; };
}

std::function<void(const std::string&)> store(std::string& text) {
  return [&text](const std::string& given) {
    if (given.empty()) throw UsageError("the name is empty");
    text = given;
  };
}

std::function<void(const std::string&)> append_to(std::vector<std::string>& texts) {
  return [&texts](const std::string& given) { texts.push_back(given); };
}

std::function<void(const std::string&)> store_positive(std::size_t& count) {
  return [&count](const std::string& given) {
    if (!parse(given, count) || given.starts_with('0'))
      throw UsageError("'" + given + "' is not a positive whole number");
  };
}

std::function<void(const std::string&)> store_number(double& number) {
  return [&number](const std::string& given) {
    if (!parse(given, number) || !std::isfinite(number) || number < 0)
      throw UsageError("'" + given + "' is not a number of 0 or more, such as 2.5");
  };
}

}  // namespace arcprof::cli
