#include "tools/analysis/views/short_name.h"

#include <algorithm>
#include <array>
#include <cctype>
#include <optional>
#include <vector>

namespace arcprof::analysis {
namespace {

using namespace std::string_view_literals;

// A name is a flat list of tokens, so that no input can make this code recurse.
struct Token {
  std::string_view text;
  int depth = 0;  // the brackets around it; a bracket is outside its own pair
};
using Tokens = std::vector<Token>;

constexpr std::string_view kOperator = "operator";
constexpr std::string_view kAnonymous = "(anonymous namespace)";

bool is_word_char(char c) { return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_'; }

bool is_one_of(std::string_view text, std::initializer_list<std::string_view> choices) {
  return std::ranges::find(choices, text) != choices.end();
}

bool is_operator(std::string_view token) {
  return token.starts_with(kOperator) &&
         (token.size() == kOperator.size() || !is_word_char(token[kOperator.size()]));
}

// The brackets in an operator's name pair with nothing, so they join its token.
std::size_t token_length(std::string_view text) {
  for (const std::string_view fixed : {kAnonymous, "::"sv, ", "sv, "->"sv}) {
    if (text.starts_with(fixed)) return fixed.size();
  }
  if (text.starts_with("[abi:")) return std::min(text.find(']'), text.size() - 1) + 1;
  const auto word =
      static_cast<std::size_t>(std::ranges::find_if_not(text, is_word_char) - text.begin());
  if (text.substr(0, word) == kOperator) {
    for (const std::string_view sign :
         {"<=>", "<<=", ">>=", "->*", "<<", ">>", "<=", ">=", "->", "()", "<", ">"}) {
      if (!text.substr(word).starts_with(sign)) continue;
      // LLVM writes operator< with the argument int as "operator<<int>".
      const bool opens_arguments =
          sign == "<<" && text.size() > word + 2 && is_word_char(text[word + 2]);
      return word + (opens_arguments ? 1 : sign.size());
    }
  }
  return std::max<std::size_t>(word, 1);
}

// Nothing if the brackets do not pair up, as when a template argument holds a comparison.
std::optional<Tokens> tokenize(std::string_view name) {
  Tokens tokens;
  std::string awaited;
  while (!name.empty()) {
    const std::string_view text = name.substr(0, token_length(name));
    name.remove_prefix(text.size());
    if (text.starts_with("[abi:") || (text == " " && name.starts_with('>'))) continue;
    if (is_one_of(text, {">", ")", "}"})) {
      if (!awaited.ends_with(text)) return std::nullopt;
      awaited.pop_back();
    }
    tokens.push_back({.text = text, .depth = static_cast<int>(awaited.size())});
    if (text == "<") awaited += '>';
    if (text == "(") awaited += ')';
    if (text == "{") awaited += '}';
  }
  if (!awaited.empty()) return std::nullopt;
  return tokens;
}

std::string join(const Tokens& tokens) {
  std::string text;
  for (const Token& token : tokens) text += token.text;
  return text;
}

// Such as "v3_11_2": libraries keep their versions apart with inline namespaces.
bool ends_in_version(std::string_view word) {
  const std::size_t start = word.find_last_not_of("0123456789_");
  return start != std::string_view::npos && word[start] == 'v' &&
         word.find('_', start) != std::string_view::npos;
}

Tokens without_hidden_namespaces(const Tokens& tokens) {
  Tokens kept;
  for (std::size_t i = 0; i < tokens.size(); ++i) {
    const std::string_view text = tokens[i].text;
    const bool is_scope = i + 1 < tokens.size() && tokens[i + 1].text == "::";
    const bool is_inline = i > 0 && tokens[i - 1].text == "::" &&
                           (is_one_of(text, {"__cxx11", "__1", "_V2"}) || ends_in_version(text));
    if (is_scope && (is_inline || text == kAnonymous)) {
      ++i;
    } else {
      kept.push_back(tokens[i]);
    }
  }
  return kept;
}

// X if the tokens before `bracket` spell std::X, and otherwise empty.
std::string_view std_template(const Tokens& tokens, std::size_t bracket) {
  const bool in_std =
      bracket >= 3 && tokens[bracket - 3].text == "std" && tokens[bracket - 2].text == "::";
  return in_std ? tokens[bracket - 1].text : std::string_view();
}

bool has_default_policies(std::string_view name) {
  return name.starts_with("basic_") || name.starts_with("unordered_") ||
         is_one_of(name, {"vector", "deque", "list", "forward_list", "set", "multiset", "map",
                          "multimap", "unique_ptr"});
}

// Drops the default arguments from the end of `tokens`, which stop just before the '>' that
// matches the '<' at `bracket`.
void drop_default_policies(Tokens& tokens, std::size_t bracket) {
  for (std::size_t i = tokens.size() - 1; i > bracket; --i) {
    if (tokens[i].text != ", " || tokens[i].depth != tokens[bracket].depth + 1) continue;
    const bool is_default =
        i + 4 < tokens.size() && tokens.back().text == ">" &&
        is_one_of(std_template(tokens, i + 4),
                  {"allocator", "char_traits", "less", "hash", "equal_to", "default_delete"});
    if (!is_default) return;
    tokens.resize(i);
  }
}

Tokens with_standard_spellings(const Tokens& tokens) {
  constexpr std::string_view kBasic = "basic_";
  Tokens kept;
  std::vector<std::size_t> open;
  for (const Token& token : tokens) {
    if (token.text == "<") open.push_back(kept.size());
    if (token.text == ">") {
      const std::size_t bracket = open.back();
      open.pop_back();
      const std::string_view name = std_template(kept, bracket);
      if (has_default_policies(name)) drop_default_policies(kept, bracket);
      if (name.starts_with(kBasic) && kept.size() == bracket + 2 && kept.back().text == "char") {
        kept.resize(bracket);
        kept.back().text.remove_prefix(kBasic.size());
        continue;
      }
    }
    kept.push_back(token);
  }
  return kept;
}

// A return type that points to a function or an array encloses the name: "void (*f<int>())(char)".
Tokens without_enclosing_type(Tokens tokens) {
  const auto opens_pointer = [&](std::size_t i) {
    return i + 1 < tokens.size() && tokens[i].text == "(" &&
           is_one_of(tokens[i + 1].text, {"*", "&"});
  };
  std::size_t first = 0;
  while (first < tokens.size() && (tokens[first].depth > 0 || tokens[first].text != "(")) ++first;
  if (!opens_pointer(first) || first == 0 || tokens[first - 1].text != " ") return tokens;
  while (opens_pointer(first) || is_one_of(tokens[first].text, {"*", "&", " ", "const"})) ++first;

  const int depth = tokens[first].depth;
  Tokens name;
  for (std::size_t i = first; i < tokens.size() && tokens[i].depth >= depth; ++i) {
    name.push_back({.text = tokens[i].text, .depth = tokens[i].depth - depth});
  }
  // Without parameters it was no function, but the type of a conversion.
  return std::ranges::count(name, "("sv, &Token::text) > 0 && tokens[first].text != ")" ? name
                                                                                        : tokens;
}

// Only templates have one. It ends at the last blank before the parameters or an operator's name.
Tokens without_return_type(Tokens tokens) {
  std::size_t start = 0;
  std::string_view previous;
  for (std::size_t i = 0; i < tokens.size(); ++i) {
    const std::string_view text = tokens[i].text;
    if (tokens[i].depth > 0) continue;
    if (text == "(" && previous != "decltype") {
      if (start == i) return tokens;  // it returns a pointer to a member
      break;
    }
    if (is_operator(text)) break;
    if (text != " ") {
      previous = text;
    } else if (is_one_of(previous, {"to", "for"})) {
      return tokens;  // "non-virtual thunk to", "TLS init function for"
    } else {
      start = i + 1;
    }
  }
  tokens.erase(tokens.begin(), tokens.begin() + static_cast<std::ptrdiff_t>(start));
  return tokens;
}

// Puts "..." for the contents of each `bracket` that lies at `depth` or deeper.
Tokens elide(const Tokens& tokens, std::string_view bracket, int depth) {
  Tokens kept;
  for (std::size_t i = 0; i < tokens.size();) {
    const Token& token = tokens[i++];
    kept.push_back(token);
    if (token.text != bracket || token.depth < depth) continue;
    const std::size_t first = i;
    while (tokens[i].depth > token.depth) ++i;
    if (i == first + 1) {
      kept.push_back(tokens[first]);  // a single word is hardly longer than the dots
    } else if (i > first) {
      kept.push_back({.text = "...", .depth = token.depth + 1});
    }
  }
  return kept;
}

std::optional<Tokens> tidy(std::string_view demangled) {
  const std::optional<Tokens> tokens = tokenize(demangled);
  if (!tokens) return std::nullopt;
  return without_return_type(
      without_enclosing_type(with_standard_spellings(without_hidden_namespaces(*tokens))));
}

}  // namespace

std::string short_name(std::string_view demangled, std::size_t width) {
  struct Step {
    std::string_view bracket;
    int depth;
  };
  constexpr std::array<Step, 4> kSteps{{{"<", 2}, {"<", 1}, {"<", 0}, {"(", 0}}};

  std::optional<Tokens> tokens = tidy(demangled);
  if (!tokens) return std::string(demangled);
  std::string name = join(*tokens);
  for (const Step& step : kSteps) {
    if (name.size() <= width) break;
    tokens = elide(*tokens, step.bracket, step.depth);
    name = join(*tokens);
  }
  return name;
}

std::string bare_name(std::string_view demangled) {
  const std::optional<Tokens> tokens = tidy(demangled);
  if (!tokens) return std::string(demangled);
  std::string name;
  bool after_parameters = false;  // qualifiers follow, up to the "::" before a local name
  for (const Token& token : *tokens) {
    if (token.depth > 0 || is_one_of(token.text, {"<", ">"})) continue;
    if (is_one_of(token.text, {"(", "::"})) after_parameters = token.text == "(";
    if (!after_parameters) name += token.text;
  }
  if (name.ends_with(' ')) name.pop_back();  // from "operator<< <int>"
  return name;
}

}  // namespace arcprof::analysis
