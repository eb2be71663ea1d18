#include "pass/assembler/hook_calls.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SmallVector.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringMap.h>

#include <vector>

namespace arcprof::pass {
namespace {

using llvm::StringRef;

struct Statement {
  StringRef label;  // with its colon
  StringRef operation;
  StringRef operands;
};

Statement parse(StringRef line) {
  const auto [first, rest] = llvm::getToken(line);
  if (first.take_back() != ":") return {"", first, rest.trim()};
  const auto [operation, operands] = llvm::getToken(rest);
  return {first, operation, operands.trim()};
}

// The text of the first string in `operands`, which is then dropped from them.
std::string take_string(StringRef& operands) {
  std::string text;
  operands = operands.split('"').second;
  while (!operands.empty() && !operands.consume_front("\"")) {
    unsigned char byte = 0;
    if (operands.consume_front("\\") && !operands.take_front(3).getAsInteger(8, byte)) {
      text += static_cast<char>(byte);
      operands = operands.substr(3);
    } else {
      text += operands.take_front();
      operands = operands.substr(1);
    }
  }
  return text;
}

bool is_hook(const Statement& statement) {
  if (statement.operation != "call" && statement.operation != "bl") return false;
  llvm::SmallVector<StringRef, 8> words;
  llvm::SplitString(statement.operands, words, " \t*@[]");
  return llvm::any_of(words, [](StringRef word) {
    return word == "__fentry__" || word == "mcount" || word == "_mcount";
  });
}

bool is_instruction(const Statement& statement) {
  return !statement.operation.empty() && llvm::isAlpha(statement.operation.front());
}

struct FunctionText {
  StringRef symbol;
  std::string file;
  std::size_t instructions = 0;  // but for the hook
  std::size_t hook = 0;          // the number of its line, or 0
};

// Each function reaches from its .type to its .size, and so includes its cold part.
std::vector<FunctionText> find_functions(llvm::ArrayRef<StringRef> lines) {
  std::vector<FunctionText> functions;
  llvm::StringMap<std::string> files;  // by their numbers
  bool is_open = false;
  for (std::size_t number = 0; number < lines.size(); ++number) {
    const Statement statement = parse(lines[number]);
    auto [first, rest] = llvm::getToken(statement.operands, " \t,");
    if (statement.operation == ".file") {
      files[first] = take_string(rest);
    } else if (!is_open) {
      is_open = statement.operation == ".type" && rest.contains("function");
      if (is_open) functions.push_back({first, ""});
    } else if (FunctionText& function = functions.back(); statement.operation == ".size") {
      is_open = false;
    } else if (statement.operation == ".loc") {
      if (function.file.empty()) function.file = files.lookup(first);
    } else if (statement.operation == ".type" && function.instructions == 0) {
      function.symbol = first;  // the one before was an alias
    } else if (function.hook == 0 && is_hook(statement)) {
      function.hook = number;
    } else if (is_instruction(statement)) {
      ++function.instructions;
    }
  }
  return functions;
}

}  // namespace

std::string without_unwanted_hooks(StringRef assembly, const Filter& filter, StringRef source) {
  llvm::SmallVector<StringRef, 0> lines;
  assembly.split(lines, '\n');
  for (const FunctionText& function : find_functions(lines)) {
    const StringRef file = function.file.empty() ? source : StringRef(function.file);
    if (function.hook != 0 &&
        (function.instructions < filter.min_size() || !filter.admits(function.symbol, file))) {
      lines[function.hook] = parse(lines[function.hook]).label;
    }
  }
  return llvm::join(lines, "\n");
}

std::string source_name(StringRef assembly) {
  StringRef operands = assembly.split("\t.file\t").second.split('\n').first;
  return take_string(operands);
}

}  // namespace arcprof::pass
