#include "names/names.h"

#include <algorithm>
#include <array>

#include "names/parser.h"

namespace arcprof::names {
namespace {

// The parser recurses, so a damaged profile must not choose how deep.
constexpr std::size_t kLongestSymbol = 8 << 10;

constexpr unsigned kShort = kReturnTypes | kMarks | kLibraryDetails;
constexpr unsigned kBare = kShort | kTemplateArguments | kParameters;
constexpr std::array<unsigned, 5> kNameStyles{kReturnTypes,
                                              kReturnTypes | kMarks | kTemplateArguments, kShort,
                                              kShort | kTemplateArguments, kBare};

// A symbol of a shared library may end in a version, such as @GLIBCXX_3.4, or in @plt.
template <typename Print>
std::string spell(std::string_view symbol, Print print) {
  if (!symbol.starts_with("_Z") || symbol.size() > kLongestSymbol) return std::string(symbol);
  const std::string_view mangled = symbol.substr(0, symbol.find('@'));
  Parser parser(mangled);
  const Node* root = parser.parse_symbol();
  if (root == nullptr) return std::string(symbol);
  return print(parser.ASTAllocator, *root, std::string(symbol.substr(mangled.size())));
}

void add_once(std::vector<std::string>& texts, std::string text) {
  if (std::find(texts.begin(), texts.end(), text) == texts.end()) texts.push_back(std::move(text));
}

}  // namespace

std::string full_name(std::string_view symbol) {
  return spell(symbol, [](Tree& tree, const Node& root, const std::string& suffix) {
    return tree.print(root, {}) + suffix;
  });
}

std::string short_name(std::string_view symbol, std::size_t width) {
  static constexpr std::array<Style, 5> kSteps{
      {{kShort}, {kShort, 2}, {kShort, 1}, {kShort, 0}, {kShort, 0, 0}}};
  return spell(symbol, [&](Tree& tree, const Node& root, const std::string& suffix) {
    std::string name;
    for (const Style& step : kSteps) {
      name = tree.print(root, step) + suffix;
      if (name.size() <= width) break;
    }
    return name;
  });
}

std::string bare_name(std::string_view symbol) {
  return spell(symbol, [](Tree& tree, const Node& root, const std::string& /*suffix*/) {
    return tree.print(root, {kBare});
  });
}

Spellings spellings(std::string_view symbol) {
  if (!symbol.starts_with("_Z")) return {};
  Parser parser(symbol);
  const Node* root = parser.parse_symbol();
  if (root == nullptr) return {};
  Tree& tree = parser.ASTAllocator;
  const Facts& function = tree.facts(root);

  Spellings all;
  for (const unsigned omitted : kNameStyles) {
    add_once(all.names, tree.print(function.name != nullptr ? *function.name : *root, {omitted}));
  }
  for (const unsigned omitted : {0U, kShort}) {
    add_once(all.signatures, tree.print(*root, {omitted}));
    if (function.parameters == nullptr) continue;
    const std::string parameters = '(' + tree.print(*function.parameters, {omitted}) + ')';
    for (const std::string& name : all.names) add_once(all.signatures, name + parameters);
  }
  return all;
}

}  // namespace arcprof::names
