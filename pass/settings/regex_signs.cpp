#include "pass/settings/regex_signs.h"

#include <llvm/ADT/SmallVector.h>
#include <llvm/Support/Regex.h>

namespace arcprof::pass {
namespace {

// An anchor, an escape, a range or a count. A signature may have int[3], and a name [abi:cxx11].
constexpr char kAnywhere[] = R"(^\^|\$$|\\[.wdsSb]|\[\^|\[[[:alnum:]_]*.-.[^]]*\]|\{[0-9,]+\})";

// The first group of the expression.
llvm::StringRef first_sign(const char* expression, llvm::StringRef pattern) {
  llvm::SmallVector<llvm::StringRef, 4> groups;
  if (llvm::Regex(kAnywhere).match(pattern, &groups)) return groups[0];
  if (!llvm::Regex(expression).match(pattern, &groups)) return {};
  const auto* sign =
      llvm::find_if(llvm::drop_begin(groups), [](auto group) { return !group.empty(); });
  return *sign;
}

}  // namespace

llvm::StringRef regex_sign_in_function(llvm::StringRef pattern) {
  // Most lines of a long list are plain names.
  if (pattern.find_first_of(".^$\\[{+") == llvm::StringRef::npos) return {};
  if (pattern.contains("...")) return {};
  // A dot is in a name only before a suffix, as in f.resume. Operators and types have the others.
  const bool is_plain = !pattern.contains("operator") && !pattern.contains("[abi:") &&
                        pattern.find_first_of("(<") == llvm::StringRef::npos;
  return first_sign(is_plain ? R"((\.[*+?]|\.+$|\+|\[.*\]))" : R"((\.[*+?]|\.+$))", pattern);
}

llvm::StringRef regex_sign_in_file(llvm::StringRef pattern) {
  // Yet parser.* is a glob for parser.c and parser.h.
  return first_sign(R"(^(\.\*)|[/_-](\.\*)|(\.\*)[./_[:alnum:]]|(\.\+|\|)|\.(\[.*\]))", pattern);
}

}  // namespace arcprof::pass
