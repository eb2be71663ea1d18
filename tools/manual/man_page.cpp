#include "tools/manual/man_page.h"

#include <fmt/core.h>

#include <fstream>
#include <stdexcept>

#include "tools/cli/command.h"
#include "tools/manual/variables_page.h"
#include "tools/manual/words.h"

namespace arcprof::manual {
namespace {

std::vector<std::string> read_lines(const std::string& path) {
  std::ifstream file(path);
  if (!file) throw std::runtime_error("cannot read " + path);
  std::vector<std::string> lines;
  for (std::string line; std::getline(file, line);) lines.push_back(line);
  return lines;
}

std::string escape(std::string_view text) {
  const bool looks_like_request = text.starts_with('.') || text.starts_with('\'');
  return (looks_like_request ? "\\&" : "") + replace(replace(text, "\\", "\\e"), "-", "\\-");
}

std::string bold(std::string_view text) { return "\\fB" + escape(text) + "\\fR"; }
std::string italic(std::string_view text) { return "\\fI" + escape(text) + "\\fR"; }

std::string without_links(std::string text) {
  for (auto middle = text.find("]("); middle != std::string::npos; middle = text.find("](")) {
    const auto start = text.rfind('[', middle);
    const auto end = text.find(')', middle);
    if (start == std::string::npos || end == std::string::npos) break;
    text.erase(middle, end + 1 - middle).erase(start, 1);
  }
  return text;
}

std::string from_markdown(const std::string& text) {
  std::string roff;
  bool is_code = false;
  for (const std::string& part : split(text, "`")) {
    roff += is_code ? bold(part) : escape(without_links(part));
    is_code = !is_code;
  }
  return roff;
}

std::string describe(const cli::Option& option) {
  std::string heading =
      option.is_positional() ? italic(option.names) : bold(replace(option.names, ",", ", "));
  if (!option.value.empty()) heading += " " + italic(option.value);
  std::string text = fmt::format(".TP\n{}\n{}\n", heading, escape(option.help));
  if (!option.choices.empty()) text += ".br\nOne of: " + bold(join(option.choices, ", ")) + "\n";
  return text;
}

std::string synopsis(cli::Command& command) {
  std::string text = "arcprof " + escape(command.name());
  std::string positionals;
  bool has_optional_options = false;
  for (const cli::Option& option : command.options()) {
    if (option.is_positional()) {
      const std::string name = escape(option.names) + (option.repeatable ? "..." : "");
      positionals += option.required ? " " + name : " [" + name + "]";
    } else if (option.required) {
      text += " " + escape(split(option.names, ",").front() + " " + option.value);
    } else {
      has_optional_options = true;
    }
  }
  return text + (has_optional_options ? " [OPTION...]" : "") +
         (command.take_trailing_words({"COMMAND"}) ? " \\-\\-" : "") + positionals;
}

std::string describe_commands() {
  std::string text;
  for (cli::Command* command : cli::commands()) {
    text += fmt::format(".SS \"{}\"\n{}.\n", synopsis(*command), escape(command->summary()));
    for (const cli::Option& option : command->options()) text += describe(option);
  }
  return text;
}

std::string describe_variables() {
  std::string text;
  for (const VariableGroup& group : kVariableGroups) {
    text += fmt::format(".SS \"{}\"\n", group.heading);
    for (const variables::Variable* variable : variables::kAll) {
      if (variable->reader != group.reader) continue;
      text +=
          fmt::format(".TP\n{}\n{}\n", bold(variable->name), from_markdown(meaning_of(*variable)));
    }
  }
  return text;
}

}  // namespace

std::string man_page(const std::string& outline_path) {
  std::string text;
  for (const std::string& line : read_lines(outline_path)) {
    if (line == "%COMMANDS%") {
      text += describe_commands();
    } else if (line == "%VARIABLES%") {
      text += describe_variables();
    } else {
      text += line + "\n";
    }
  }
  return text;
}

}  // namespace arcprof::manual
