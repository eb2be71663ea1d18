#include "names/parser.h"

#include <algorithm>
#include <utility>

namespace {

bool is_digit(char c) { return c >= '0' && c <= '9'; }

}  // namespace

// This is the only part of the demangler that is not in its headers. It skips the number that tells
// apart a function's local entities of one name: a digit after _, or any number between __ and _.
const char* llvm::itanium_demangle::parse_discriminator(const char* first, const char* last) {
  if (last - first < 2 || first[0] != '_') return std::all_of(first, last, is_digit) ? last : first;
  if (first[1] != '_') return is_digit(first[1]) ? first + 2 : first;
  const char* end = std::find_if_not(first + 2, last, is_digit);
  return end != last && *end == '_' ? end + 1 : first;
}

namespace arcprof::names {
namespace {

constexpr int kDeepestNesting = 256;
constexpr double kMostGrowth = 256;  // from the symbol to the estimate of its name

}  // namespace

Parser::Parser(std::string_view symbol)
    : AbstractManglingParser(symbol.data(), symbol.data() + symbol.size()) {
  ASTAllocator.set_longest_name(kMostGrowth * static_cast<double>(symbol.size()));
}

const Node* Parser::parse_symbol() {
  const char* start = First;
  const Node* root = parse();
  if (root == nullptr) {
    reset(start + 2, Last);
    NameState state(this);
    const Node* name = parseName(&state);
    if (name != nullptr && !resolveForwardTemplateRefs(state))
      root =
          ASTAllocator.with_unknown_parameters(name, state.CVQualifiers, state.ReferenceQualifier);
  }
  return ASTAllocator.is_within_limit() ? root : nullptr;
}

Node* Parser::nested(Node* (AbstractManglingParser::*rule)()) {
  if (depth_ == kDeepestNesting) ASTAllocator.give_up();
  if (!ASTAllocator.is_within_limit()) return nullptr;
  ++depth_;
  Node* node = (this->*rule)();
  --depth_;
  return node;
}

// GCC writes the scope in std::is_same<A, B>::value as a type, where the ABI has a list of names.
Node* Parser::parseExpr() {
  const std::string_view rest(First, numLeft());
  if (!rest.starts_with("srSt") && !rest.starts_with("srNSt") &&
      !(rest.starts_with("srN") && is_digit(look(3)))) {
    return nested(&AbstractManglingParser::parseExpr);
  }
  First += 2;
  Node* scope = parseType();
  Node* name =
      scope != nullptr ? nested(&AbstractManglingParser::parseBaseUnresolvedName) : nullptr;
  return name != nullptr ? make<itanium::QualifiedName>(scope, name) : nullptr;
}

// libstdc++ has these copies for GCC's transactional memory.
Node* Parser::parseSpecialName() {
  if (!consumeIf("GTt")) return AbstractManglingParser::parseSpecialName();
  Node* function = parseEncoding();
  return function != nullptr ? make<itanium::SpecialName>("transaction clone for ", function)
                             : nullptr;
}

Node* Parser::parseTemplateArgs(bool are_of_function) {
  // In the type of a conversion operator, LLVM leaves template arguments for the operator itself.
  // Inside the brackets of that type, as in operator std::string(), they cannot be the operator's.
  const bool tried = std::exchange(TryToParseTemplateArgs, true);
  Node* arguments = AbstractManglingParser::parseTemplateArgs(are_of_function);
  TryToParseTemplateArgs = tried;
  if (are_of_function)
    function_arguments_.assign(OuterTemplateParams.begin(), OuterTemplateParams.end());
  return arguments;
}

// The parameters of a generic lambda's operator() refer to its template arguments. Since version
// 18, LLVM forgets those at the end of the local name, which comes before the parameters.
Node* Parser::parseLocalName(NameState* state) {
  Node* name = AbstractManglingParser::parseLocalName(state);
  if (name != nullptr && state != nullptr && state->EndsWithTemplateArgs) {
    OuterTemplateParams.clear();
    for (Node* argument : function_arguments_) OuterTemplateParams.push_back(argument);
    TemplateParams.clear();
    TemplateParams.push_back(&OuterTemplateParams);
  }
  return name;
}

// LLVM does not track the parameters of enclosing templates, to which constraints and lambdas can
// refer. One unknown type is no reason to leave the whole name mangled.
Node* Parser::parseTemplateParam() {
#if LLVM_VERSION_MAJOR >= 20
  // These versions would print T for the type of a parameter such as `std::ranges::range auto`.
  HasIncompleteTemplateParameterTracking = requires_clauses_ > 0;
#endif
  const char* start = First;
  Node* parameter = AbstractManglingParser::parseTemplateParam();
  const bool is_well_formed = First != start && First[-1] == '_';
  return parameter == nullptr && is_well_formed ? make<itanium::NameType>("auto") : parameter;
}

#if LLVM_VERSION_MAJOR >= 20
Node* Parser::parseConstraintExpr() {
  ++requires_clauses_;
  Node* clause = AbstractManglingParser::parseConstraintExpr();
  --requires_clauses_;
  return clause;
}
#endif

}  // namespace arcprof::names
