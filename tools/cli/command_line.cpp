#include "tools/cli/command_line.h"

#include <CLI/CLI.hpp>
#include <iostream>
#include <sstream>

#include "tools/cli/command.h"
#include "tools/cli/environment.h"
#include "tools/cli/output.h"

namespace arcprof::cli {
namespace {

void add_option(CLI::App& parser, const Option& option) {
  if (option.value.empty() && !option.is_positional()) {
    parser.add_flag_callback(option.names, [option] { option.take(""); }, option.help);
    return;
  }
  const auto take = [option](const std::string& value) {
    try {
      option.take(value);
    } catch (const UsageError& error) {
      throw UsageError(option.names.substr(option.names.find(',') + 1) + ": " + error.what());
    }
  };
  CLI::Option& added = *parser.add_option(
      option.names,
      [take](const CLI::results_t& values) {
        for (const std::string& value : values) take(value);
        return true;
      },
      option.help);
  added.type_name(option.value)->required(option.required);
  if (option.repeatable) added.take_all();
  if (option.repeatable && option.is_positional()) added.expected(1, -1)->allow_extra_args();
  if (!option.choices.empty()) added.check(CLI::IsMember(option.choices));
}

// CLI11 would split a word in square brackets at its commas. Returns how many are left for it.
int hand_over_trailing_words(int count, char** arguments) {
  char** end = arguments + count;
  char** dashes = std::find(arguments, end, std::string_view("--"));
  for (Command* command : commands()) {
    if (dashes != end && arguments[1] == command->name() &&
        command->take_trailing_words({dashes + 1, end})) {
      return static_cast<int>(dashes - arguments);
    }
  }
  return count;
}

int refuse(const CLI::App& app, const char* reason) {
  const std::vector<CLI::App*> chosen = app.get_subcommands();
  tell(reason);
  tell("see `arcprof " + (chosen.empty() ? "" : chosen.front()->get_name() + " ") + "--help`");
  return kWrongUsage;
}

}  // namespace

int run_command_line(int count, char** arguments) {
  CLI::App app("Exact call counts and trustworthy times for C and C++ programs.", "arcprof");
  app.set_version_flag("--version", "arcprof " ARCPROF_VERSION, "Print the version");
  app.require_subcommand(0, 1);  // a stricter rule would hide the name of a mistyped command
  for (Command* command : commands()) {
    CLI::App& parser = *app.add_subcommand(command->name(), command->summary());
    for (const Option& option : command->options()) add_option(parser, option);
  }
  app.footer(environment_help());  // only now, or each command would inherit it
  try {
    app.parse(hand_over_trailing_words(count, arguments), arguments);
    for (Command* command : commands()) {
      if (app.got_subcommand(command->name())) return command->run();
    }
  } catch (const CLI::Success& request) {
    std::ostringstream text;
    app.exit(request, text);
    write_output(kStandardOutput, text.str());
    return kSuccess;
  } catch (const CLI::ParseError& error) {
    return refuse(app, error.what());
  } catch (const UsageError& error) {
    return refuse(app, error.what());
  }
  std::cerr << app.help();
  return kWrongUsage;
}

}  // namespace arcprof::cli
