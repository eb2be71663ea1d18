#include <fmt/core.h>

#include "tools/cli/command.h"
#include "tools/manual/completion.h"
#include "tools/manual/words.h"

namespace arcprof::manual {
namespace {

constexpr char kZshScript[] = R"zsh(#compdef arcprof

if ((CURRENT == 2)); then
  local -a offer=(
%COMMANDS%  )
  [[ $PREFIX == -* ]] && offer=('--help:Print the help' '--version:Print the version')
  _describe command offer
  return
fi

shift words
((CURRENT--))
case $words[1] in
%CASES%esac
)zsh";

std::string quote(std::string_view text) { return "'" + replace(text, "'", "'\\''") + "'"; }

std::string escape_for_zsh(std::string_view text) {
  std::string escaped;
  for (const char letter : text) {
    if (letter == '\\' || letter == '[' || letter == ']' || letter == ':') escaped += '\\';
    escaped += letter;
  }
  return escaped;
}

std::string action(const cli::Option& option) {
  if (!option.choices.empty()) return "(" + join(option.choices, " ") + ")";
  return option.value == "DIR" ? "_files -/" : "_files";
}

// One or more arguments of _arguments.
std::string specify(const cli::Option& option) {
  if (option.is_positional()) {
    return quote(fmt::format("{}:{}:{}", option.repeatable ? "*" : "", escape_for_zsh(option.names),
                             action(option)));
  }
  std::vector<std::string> specifications;
  for (const std::string& name : split(option.names, ",")) {
    std::string text = (option.repeatable ? "*" : "") + name;
    if (!option.value.empty()) text += name.starts_with("--") ? "=" : "+";
    text += "[" + escape_for_zsh(option.help) + "]";
    if (!option.value.empty()) text += ":" + escape_for_zsh(option.value) + ":" + action(option);
    specifications.push_back(quote(text));
  }
  return join(specifications, " ");
}

std::string describe_for_zsh(cli::Command& command) {
  const bool runs_command = command.take_trailing_words({"COMMAND"});
  std::vector<std::string> arguments = {"_arguments -S '--help[Print the help]'"};
  for (const cli::Option& option : command.options()) {
    if (!runs_command || !option.is_positional()) arguments.push_back(specify(option));
  }
  if (runs_command) arguments.emplace_back("'*:::command:_normal'");
  return fmt::format("  {})\n    {} ;;\n", command.name(), join(arguments, " \\\n      "));
}

}  // namespace

std::string zsh_completion() {
  std::string cases;
  std::string names;
  for (cli::Command* command : cli::commands()) {
    cases += describe_for_zsh(*command);
    names += "    " + quote(command->name() + ":" + command->summary()) + "\n";
  }
  return replace(replace(kZshScript, "%CASES%", cases), "%COMMANDS%", names);
}

}  // namespace arcprof::manual
