#include <fmt/core.h>

#include "tools/cli/command.h"
#include "tools/manual/completion.h"
#include "tools/manual/words.h"

namespace arcprof::manual {
namespace {

// It needs nothing from the bash-completion package. An empty reply makes bash offer files.
constexpr char kScript[] = R"bash(# Completion of arcprof's command line, for bash.

# Sets options, with_value, choices (by option, or by an argument's place) and runs_command.
_arcprof_describe() {
  case $1 in
%CASES%  esac
}

_arcprof() {
  local options=--help with_value='' runs_command='' word=$2 offer='' open='' dashes='' place=0 i
  local -A choices=()
  COMPREPLY=()
  _arcprof_describe "${COMP_WORDS[1]}"
  for ((i = 2; i < COMP_CWORD; i++)); do
    if [[ $open ]]; then
      [[ ${COMP_WORDS[i]} == = ]] || open=
    elif [[ $dashes || ${COMP_WORDS[i]} != -* ]]; then
      place=$((place + 1))
    elif [[ ${COMP_WORDS[i]} == -- ]]; then
      dashes=$i
    elif [[ " $with_value " == *" ${COMP_WORDS[i]} "* ]]; then
      open=${COMP_WORDS[i]}
    fi
  done

  if ((COMP_CWORD == 1)); then
    offer='%COMMANDS%'
    [[ $word == -* ]] && offer='--help --version'
  elif [[ $open ]]; then
    offer=${choices[$open]-}
  elif [[ $word == -* && ! $dashes ]]; then
    offer=$options
  elif [[ $runs_command ]]; then
    [[ $place == 0 && $word != */* ]] && mapfile -t COMPREPLY < <(compgen -c -- "$word")
  else
    offer=${choices[$place]-}
  fi
  [[ $offer ]] && mapfile -t COMPREPLY < <(compgen -W "$offer" -- "$word")
  return 0
}

complete -o default -F _arcprof arcprof
)bash";

std::string describe(cli::Command& command) {
  std::string options = "--help";
  std::string with_value;
  std::string choices;
  int place = 0;
  for (const cli::Option& option : command.options()) {
    const std::vector<std::string> keys =
        option.is_positional() ? std::vector{std::to_string(place++)} : split(option.names, ",");
    for (const std::string& key : keys) {
      if (!option.is_positional()) options += " " + key;
      if (!option.value.empty()) with_value += " " + key;
      if (!option.choices.empty())
        choices += fmt::format(" [{}]='{}'", key, join(option.choices, " "));
    }
  }
  return fmt::format(
      "    {})\n      options='{}'\n      with_value='{}'\n      choices=({} )\n"
      "      runs_command={} ;;\n",
      command.name(), options, with_value, choices,
      command.take_trailing_words({"COMMAND"}) ? "yes" : "''");
}

}  // namespace

std::string bash_completion() {
  std::string cases;
  std::vector<std::string> names;
  for (cli::Command* command : cli::commands()) {
    cases += describe(*command);
    names.push_back(command->name());
  }
  return replace(replace(kScript, "%CASES%", cases), "%COMMANDS%", join(names, " "));
}

}  // namespace arcprof::manual
