#include "tools/wrapper/link_step.h"

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <sstream>
#include <string_view>

#include "arcprof/internal/abi.h"
#include "tools/wrapper/compiler.h"
#include "tools/wrapper/process.h"

namespace arcprof::wrapper {
namespace {

constexpr int kFirstLlvmWithLinkTimePlugins = 15;
constexpr std::size_t kMostWordsOnACommandLine = 2000;

bool has_any(const Words& words, std::initializer_list<std::string_view> wanted) {
  return std::ranges::find_first_of(words, wanted) != words.end();
}

// The first word whose base name starts so, or nothing.
std::string find_file(const Words& words, std::string_view prefix) {
  const auto found = std::ranges::find_if(words, [prefix](const std::string& word) {
    return std::filesystem::path(word).filename().string().starts_with(prefix);
  });
  return found != words.end() ? *found : "";
}

// Of the programs that a compiler runs, only the linker is given an emulation with -m.
bool is_linker(const Words& command) {
  return !command.empty() && (command.front().ends_with("collect2") || has_any(command, {"-m"}));
}

LinkStep::Result result_of(const Words& command) {
  using enum LinkStep::Result;
  if (has_any(command, {"-r", "-i", "-Ur", "-relocatable", "--relocatable"})) return kObject;
  if (has_any(command, {"-shared", "--shared", "-Bshareable"})) return kLibrary;
  const bool has_loader = has_any(command, {"-dynamic-linker", "--dynamic-linker"}) &&
                          !has_any(command, {"-no-dynamic-linker", "--no-dynamic-linker"});
  return has_loader ? kDynamicExecutable : kStaticExecutable;
}

}  // namespace

bool LinkStep::is_freestanding_program() const {
  return (result == Result::kDynamicExecutable || result == Result::kStaticExecutable) &&
         !has_any(command, {"-lc", "c"}) && find_file(command, "libc.").empty() &&
         find_file(command, "-l:libc.").empty();
}

std::optional<LinkStep> find_link_step(const Words& compiler, const Invocation& invocation) {
  if (invocation.last_step != LastStep::kLink) return std::nullopt;
  Words question = compiler;
  question.emplace_back("-###");
  // Given a response file, GCC shows the linker's arguments only as another, which it then deletes.
  append(question, invocation.expanded.size() <= kMostWordsOnACommandLine ? invocation.expanded
                                                                          : invocation.words);
  const std::string answer = output_of(question);
  LinkStep step;
  std::istringstream lines(answer);
  for (std::string line; std::getline(lines, line);) {
    if (line.starts_with(' ')) {
      if (Words command = split_words(line); is_linker(command)) step.command = std::move(command);
    } else if (step.llvm == 0 && !line.starts_with("gcc ") && !line.starts_with("COLLECT_")) {
      step.llvm =
          std::max(number_after("lang version ", line), number_after("flang-new version ", line));
    }
  }
  if (step.command.empty()) return std::nullopt;
  Words whole;
  for (const std::string& word : step.command) append(whole, expand_response_file(word));
  step.command = std::move(whole);
  step.result = result_of(step.command);
  return step;
}

std::string prepare_to_load_pass(const LinkStep& step) {
  if (step.llvm < kFirstLlvmWithLinkTimePlugins) return {};
  const std::string& linker = step.command.front();
  std::error_code ignored;
  const std::string llvm_gold = find_file(step.command, "LLVMgold.so");
  const bool may_be_lld =
      std::filesystem::canonical(linker, ignored).filename().string().find("lld") !=
      std::string::npos;
  if ((llvm_gold.empty() && !may_be_lld) || find_programs(linker).empty()) return {};

  const std::string version = output_of({linker, "--version"});
  // A pass fits one version of LLVM, so lld must be the compiler's.
  if (number_after("LLD ", version) == step.llvm) return "--load-pass-plugin=";
  if (llvm_gold.empty()) return {};
  if (version.starts_with("mold ")) {
    setenv(abi::kReplacedPluginVariable, llvm_gold.c_str(), 1);
  } else if (!version.starts_with("GNU ld") && !version.starts_with("GNU gold")) {
    return {};
  }
  return "--plugin=";
}

}  // namespace arcprof::wrapper
