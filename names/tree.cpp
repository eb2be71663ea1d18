#include "names/tree.h"

#include <cstdlib>
#include <initializer_list>

namespace arcprof::names {
namespace {

constexpr std::string_view kBasic = "basic_";

bool is_one_of(std::string_view text, std::initializer_list<std::string_view> choices) {
  return std::find(choices.begin(), choices.end(), text) != choices.end();
}

// Empty unless the node is a plain identifier.
std::string_view identifier(const Node* node) {
  return node->getKind() == Node::KNameType ? view_of(node->getBaseName()) : "";
}

bool is_anonymous(const Node* node) { return identifier(node) == "(anonymous namespace)"; }

// A symbol does not say which namespaces are inline. These are the standard libraries', and those
// that end in a version such as v3_11_2, by which other libraries keep their releases apart.
bool is_inline_namespace(std::string_view name) {
  const std::size_t version = name.find_last_not_of("0123456789_");
  return is_one_of(name, {"__cxx11", "__1", "_V2"}) ||
         (version != std::string_view::npos && name[version] == 'v' &&
          name.find('_', version) != std::string_view::npos);
}

bool has_default_policies(std::string_view in_std) {
  return in_std.starts_with(kBasic) || in_std.starts_with("unordered_") ||
         is_one_of(in_std, {"vector", "deque", "list", "forward_list", "set", "multiset", "map",
                            "multimap", "unique_ptr"});
}

bool is_default_policy(std::string_view in_std) {
  return is_one_of(in_std,
                   {"allocator", "char_traits", "less", "hash", "equal_to", "default_delete"});
}

}  // namespace

std::string Tree::print(const Node& node, Style style) {
  style_ = style;
  OutputBuffer out;
  node.print(out);
  std::string text(out.getBuffer(), out.getCurrentPosition());
  std::free(out.getBuffer());
  return text;
}

Node* Tree::nested_name(Node* scope, Node* name) {
  const bool in_std = facts(scope).is_std || identifier(scope) == "std";
  if (facts(scope).as_scope != nullptr) scope = facts(scope).as_scope;
  Node* node = make<itanium::NestedName>(scope, name);
  if (is_anonymous(scope)) node = choice(kMarks, name, node);

  Facts& known = facts(node);
  known.enclosing = scope;
  if (in_std) known.in_std = view_of(name->getBaseName());
  if (is_anonymous(name) || is_inline_namespace(identifier(name))) {
    known.is_std = in_std;
    known.as_scope = choice(is_anonymous(name) ? kMarks : kLibraryDetails, scope, node);
  }
  return node;
}

Node* Tree::instance(Node* name, Node* arguments) {
  const auto with = [&](NodeArray items) {
    const NodeArray list = array_of(make<List>(style_, style_.elide_arguments_from, items));
#if LLVM_VERSION_MAJOR >= 18
    Node* brackets = make<itanium::TemplateArgs>(list, nullptr);
#else
    Node* brackets = make<itanium::TemplateArgs>(list);
#endif
    return choice(kTemplateArguments, name, make<itanium::NameWithTemplateArgs>(name, brackets));
  };
  const NodeArray items = facts(arguments).arguments;
  Node* node = with(items);

  const std::string_view in_std = facts(name).in_std;
  if (has_default_policies(in_std)) {
    std::size_t count = items.size();
    while (count > 1 && is_default_policy(facts(items[count - 1]).in_std)) --count;
    const bool has_alias =
        in_std.starts_with(kBasic) && count == 1 && identifier(items[0]) == "char";
    Node* written = has_alias ? nested_name(word("std"), word(in_std.substr(kBasic.size())))
                              : with({items.begin(), count});
    node = choice(kLibraryDetails, written, node);
  }
  facts(node).in_std = in_std;
  facts(node).enclosing = facts(name).enclosing;
  return node;
}

// The class of a constructor or destructor, if symbols have an abbreviation for it.
Node* Tree::standard_class(Node* expanded, Node* abbreviated) {
  Node* without_arguments = nested_name(word("std"), word(view_of(expanded->getBaseName())));
  return choice(kLibraryDetails, abbreviated,
                choice(kTemplateArguments, without_arguments, expanded));
}

itanium::FunctionEncoding* Tree::signature(const Node* name, Node* parameters,
                                           itanium::Qualifiers qualifiers,
                                           itanium::FunctionRefQual reference) {
  return make<itanium::FunctionEncoding>(nullptr, name, array_of(parameters), nullptr,
#if LLVM_VERSION_MAJOR >= 18
                                         nullptr,  // the requires-clause
#endif
                                         qualifiers, reference);
}

Node* Tree::function(const itanium::FunctionEncoding* whole) {
  Node* parameters = make<List>(style_, style_.elide_parameters_from, whole->getParams());
  const Node* plain =
      signature(whole->getName(), parameters, whole->getCVQuals(), whole->getRefQual());
  Node* node = choice(kParameters, whole->getName(), choice(kReturnTypes, plain, whole));
  facts(node).name = whole->getName();
  facts(node).parameters = parameters;
  return node;
}

Node* Tree::with_unknown_parameters(const Node* name, itanium::Qualifiers qualifiers,
                                    itanium::FunctionRefQual reference) {
  return function(signature(name, word("?"), qualifiers, reference));
}

Node* Tree::lambda(const Node* whole, NodeArray parameters, std::string_view number) {
  auto* text = make<std::pmr::string>("'lambda", &memory_);
  Node* name = word(text->append(number).append("'"));
  Node* list = make<List>(style_, style_.elide_parameters_from, parameters);
  const Node* plain = signature(name, list, itanium::QualNone, itanium::FrefQualNone);
  return choice(kParameters, name, choice(kMarks, plain, whole));
}

// A pack prints one element for each round of the expansion around it.
double Tree::longest_in_pack(NodeArray pack) {
  largest_pack_ = std::max(largest_pack_, static_cast<double>(pack.size()));
  double length = kPunctuation;
  for (const Node* node : pack) length = std::max(length, facts(node).length);
  return length;
}

}  // namespace arcprof::names
