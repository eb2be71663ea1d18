// LLVM's parser of mangled names, with limits on its depth and on the length of the name. It also
// takes some symbols that compilers write and LLVM refuses.
#pragma once

#include <string_view>
#include <vector>

#include "names/tree.h"

namespace arcprof::names {

class Parser : public itanium::AbstractManglingParser<Parser, Tree> {
 public:
  // The tree points into the symbol.
  explicit Parser(std::string_view symbol);

  // Null if it is malformed, or past a limit. Takes linear time. If only the name can be read, the
  // parameters are shown as (?).
  const Node* parse_symbol();

  // These take the place of the rules that LLVM's parser has under the same names.
  Node* parseType() { return nested(&AbstractManglingParser::parseType); }
  Node* parseTemplateArg() { return nested(&AbstractManglingParser::parseTemplateArg); }
  Node* parseExpr();
  Node* parseSpecialName();
  Node* parseTemplateArgs(bool are_of_function = false);
  Node* parseLocalName(NameState* state);
  Node* parseTemplateParam();
#if LLVM_VERSION_MAJOR >= 20
  Node* parseConstraintExpr();
#endif

 private:
  Node* nested(Node* (AbstractManglingParser::*rule)());

  int depth_ = 0;
#if LLVM_VERSION_MAJOR >= 20
  int requires_clauses_ = 0;  // that are open
#endif
  std::vector<Node*> function_arguments_;  // the template arguments of the latest function
};

}  // namespace arcprof::names
