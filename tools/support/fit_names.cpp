#include "tools/support/fit_names.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <map>
#include <set>

#include "tools/support/terminal.h"

namespace arcprof {
namespace {

constexpr std::string_view kDots = "...";
constexpr std::size_t kShortestOwner = 4;

// What a form of a name keeps, besides the function itself and the marks.
enum NamePart : std::uint16_t {
  kObjectPart = 1,
  kNamespacePart = 2,
  kListScopes = 4,  // the scopes of the types in its lists
  kOwnerArguments = 8,
  kParameterList = 16,
  kArgumentList = 32,
  kElidedLists = 64,  // "(...)" for a list that is left out, and qualifiers such as const
  kOuterClass = 128,  // around a nested one
  kOwnerPart = 256,
};

// Each is the one before, less the first of the parts above that it has.
constexpr std::array<unsigned, 9> kUsualForms{511, 510, 508, 504, 496, 480, 448, 384, 256};

bool is_word_character(char c) {
  return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_' || c == '$';
}

// The length of an operator's name at the start of `text`, or 0. Its brackets are not a list's.
std::size_t operator_length(std::string_view text) {
  constexpr std::string_view kWord = "operator";
  if (!text.starts_with(kWord)) return 0;
  const std::string_view rest = text.substr(kWord.size());
  if (rest.starts_with("()") || rest.starts_with("[]")) return kWord.size() + 2;
  const std::size_t end =
      rest.starts_with(' ') ? rest.find('(') : rest.find_first_not_of("<>=+-*/%&|^!~,");
  return kWord.size() + std::min(end, rest.size());
}

// Calls visit(place) for each character that lies in no list, and for the bracket that opens one.
template <typename Visit>
void visit_outside_lists(std::string_view text, Visit visit) {
  std::size_t depth = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (at == 0 || !is_word_character(text[at - 1])) at += operator_length(text.substr(at));
    if (at == text.size()) break;
    if (depth == 0) visit(at);
    if (std::string_view("<([{").find(text[at]) != std::string_view::npos) ++depth;
    if (std::string_view(">)]}").find(text[at]) != std::string_view::npos && depth > 0) --depth;
  }
}

// Takes the end off `text`, from `place` on.
std::string_view take_end(std::string_view& text, std::size_t place) {
  const std::string_view end = text.substr(std::min(place, text.size()));
  text.remove_suffix(end.size());
  return end;
}

std::size_t find_list(std::string_view text, char bracket) {
  std::size_t found = std::string_view::npos;
  visit_outside_lists(text, [&](std::size_t at) {
    if (text[at] == bracket && at > 0) found = std::min(found, at);
  });
  return found;
}

std::string without_scopes(std::string_view list) {
  std::string text;
  for (std::size_t at = 0; at < list.size(); ++at) {
    if (list.substr(at).starts_with("::") && !text.empty() && is_word_character(text.back())) {
      while (!text.empty() && is_word_character(text.back())) text.pop_back();
      ++at;
    } else {
      text += list[at];
    }
  }
  return text;
}

// "[17] ns::Box<int>::get<0>(bool) const #2@libbox.so *", taken apart.
class NameParts {
 public:
  explicit NameParts(std::string_view text) {
    if (text.ends_with(" *")) mark_ = take_end(text, text.size() - 2);
    if (const std::size_t at = text.rfind('@'); at > 0) object_ = take_end(text, at);
    take_note(text);
    std::vector<std::size_t> starts{0};
    visit_outside_lists(text, [&](std::size_t at) {
      if (text.substr(at).starts_with("::")) starts.push_back(at + 2);
      if (text[at] == ' ' && starts.size() == 1 && text.starts_with('[')) starts[0] = at + 1;
    });
    function_ = take_end(text, starts.back());
    parameters_ = take_end(function_, find_list(function_, '('));
    qualifiers_ = take_end(parameters_, parameters_.rfind(')') + 1);
    arguments_ = take_end(function_, find_list(function_, '<'));
    if (starts.size() > 1) {
      // A lambda's class has no name worth reading, unlike the function around it.
      const bool is_lambda =
          starts.size() > 2 && text.substr(starts[starts.size() - 2]).find_first_of("$'{") == 0;
      owner_ = take_end(text, starts[starts.size() - (is_lambda ? 3 : 2)]);
      owner_.remove_suffix(std::min<std::size_t>(owner_.size(), 2));
      if (is_lambda) lambda_ = take_end(owner_, starts.end()[-2] - starts.end()[-3] - 2);
      owner_arguments_ = take_end(owner_, std::min(find_list(owner_, '<'), find_list(owner_, '(')));
      if (starts.size() > 2 && !is_lambda) take_outer_class(text, starts.end()[-3]);
    }
    namespaces_ = take_end(text, starts.front());
    lead_ = text;
  }

  [[nodiscard]] std::string spell(unsigned form) const {
    const auto part = [&](NamePart which, std::string_view text) {
      return (form & which) != 0 ? text : "";
    };
    std::string owner(part(kNamespacePart, namespaces_));
    if ((form & (kOuterClass | kNamespacePart)) != 0 && !outer_.empty())
      owner += fmt::format("{}{}::", outer_, list(form, kOwnerArguments, outer_arguments_));
    if ((form & (kOwnerPart | kOuterClass | kNamespacePart)) != 0 && !owner_.empty()) {
      owner += fmt::format(
          "{}{}{}::", owner_, list(form, kOwnerArguments, owner_arguments_),
          (form & kOwnerArguments) != 0 ? lambda_ : lambda_.substr(0, lambda_.find('(')));
    }
    return fmt::format("{}{}{}{}{}{}{}{}{}", lead_, owner, function_,
                       list(form, kArgumentList, arguments_),
                       list(form, kParameterList, parameters_), part(kElidedLists, qualifiers_),
                       note_, part(kObjectPart, object_), mark_);
  }

  [[nodiscard]] std::string fit(std::size_t columns) const {
    for (const unsigned form : kUsualForms) {
      if (std::string text = spell(form); columns_of(text) <= columns) return text;
    }
    std::string bare = spell(0);
    const std::size_t used = columns_of(bare) + kDots.size() + 2;
    if (!owner_.empty() && used + kShortestOwner <= columns) {
      return bare.insert(lead_.size(),
                         fmt::format("{}{}::", head_of(owner_, columns - used), kDots));
    }
    if (columns_of(bare) <= columns) return bare;
    if (columns <= kDots.size()) return std::string(kDots.substr(0, columns));
    const std::size_t room = columns - kDots.size();
    return fmt::format("{}{}{}", head_of(bare, room / 3), kDots, tail_of(bare, room - room / 3));
  }

  [[nodiscard]] std::string_view function() const { return function_; }

 private:
  // Only a capital or a template's arguments suggest that a scope is a class.
  void take_outer_class(std::string_view& text, std::size_t start) {
    const bool is_capital = std::isupper(static_cast<unsigned char>(text[start])) != 0;
    if (!is_capital && !text.ends_with(">::")) return;
    outer_ = take_end(text, start);
    outer_.remove_suffix(2);
    outer_arguments_ = take_end(outer_, std::min(find_list(outer_, '<'), find_list(outer_, '(')));
  }

  // What tells namesakes apart, such as " (a.c)" or " #2".
  void take_note(std::string_view& text) {
    std::size_t start = text.size();
    if (const std::size_t at = text.rfind(" #");
        at != std::string_view::npos &&
        text.find_first_not_of("0123456789", at + 2) == std::string_view::npos) {
      start = at;
    }
    const std::string_view rest = text.substr(0, start);
    if (const std::size_t at = rest.rfind(" (");
        at != std::string_view::npos && rest.find(')', at) + 1 == rest.size()) {
      start = at;
    }
    note_ = take_end(text, start);
  }

  static std::string list(unsigned form, NamePart which, std::string_view text) {
    if ((form & which) != 0)
      return (form & kListScopes) != 0 ? std::string(text) : without_scopes(text);
    if ((form & kElidedLists) == 0) return "";
    if (text.size() <= kDots.size() + 2) return std::string(text);
    return fmt::format("{}{}{}", text.front(), kDots, text.back());
  }

  std::string_view lead_;
  std::string_view namespaces_;
  std::string_view outer_;
  std::string_view outer_arguments_;
  std::string_view owner_;  // the class, or else the innermost namespace
  std::string_view owner_arguments_;
  std::string_view lambda_;
  std::string_view function_;
  std::string_view arguments_;
  std::string_view parameters_;
  std::string_view qualifiers_;
  std::string_view note_;
  std::string_view object_;
  std::string_view mark_;
};

// Forms that keep one part in which names may differ, with the class if there is room.
std::vector<unsigned> telling_forms() {
  std::vector<unsigned> forms;
  for (const unsigned base : {unsigned{kOwnerPart}, 0U}) {
    for (const unsigned part : std::initializer_list<unsigned>{
             kOuterClass, kArgumentList, kParameterList, kOwnerArguments, kNamespacePart,
             kObjectPart, kArgumentList | kListScopes, kParameterList | kListScopes}) {
      forms.push_back(base | part | kElidedLists);
      forms.push_back(base | part);
    }
  }
  return forms;
}

// Spells the names of a group that would all read the same.
class ClashSolver {
 public:
  ClashSolver(const std::set<std::string_view>& group,
              std::map<std::string, std::string_view>& taken)
      : group_(group), taken_(taken), forms_(telling_forms()), uses_(forms_.size()) {
    for (const std::string_view name : group) {
      const NameParts parts(name);
      for (std::size_t i = 0; i < forms_.size(); ++i) ++uses_[i][parts.spell(forms_[i])];
    }
  }

  std::string spell(std::string_view name, std::size_t columns) {
    const auto take = [&](const std::string& text) {
      return columns_of(text) <= columns && taken_.try_emplace(text, name).first->second == name;
    };
    const NameParts parts(name);
    for (std::size_t i = 0; i < forms_.size(); ++i) {
      std::string text = parts.spell(forms_[i]);
      if (uses_[i][text] == 1 && take(text)) return text;
    }
    std::string text = fmt::format("{}{}", head_of(parts.function(), columns / 2), kDots);
    text += head_of(difference(name), columns - std::min(columns, columns_of(text)));
    if (take(text)) return text;
    for (;;) {
      const std::string number = fmt::format("~{}", ++numbered_);
      if (number.size() > columns) return parts.fit(columns);
      text = parts.fit(columns - number.size()) + number;
      if (take(text)) return text;
    }
  }

 private:
  // The name from the word on in which it first differs from the one that is most like it.
  [[nodiscard]] std::string difference(std::string_view name) const {
    const auto shared_with = [&](std::string_view other) -> std::size_t {
      return std::ranges::mismatch(name, other).in1 - name.begin();
    };
    const auto own = group_.find(name);
    std::size_t start = own != group_.begin() ? shared_with(*std::prev(own)) : 0;
    if (std::next(own) != group_.end()) start = std::max(start, shared_with(*std::next(own)));
    const auto is_in_word = [](char c) { return is_word_character(c) || (c & 0x80) != 0; };
    while (start > 0 && is_in_word(name[start - 1])) --start;
    return std::string(name.substr(start));
  }

  const std::set<std::string_view>& group_;
  std::map<std::string, std::string_view>& taken_;  // each text in use, with its name
  std::vector<unsigned> forms_;
  std::vector<std::map<std::string, std::size_t>> uses_;  // of each text, in each form
  std::size_t numbered_ = 0;
};

}  // namespace

std::string class_and_function(std::string_view name) { return NameParts(name).spell(kOwnerPart); }

std::string fit_name(std::string_view name, std::size_t columns) {
  return columns_of(name) <= columns ? std::string(name) : NameParts(name).fit(columns);
}

std::vector<std::string> fit_names(const std::vector<NameToFit>& names) {
  std::vector<std::string> fitted;
  fitted.reserve(names.size());
  std::map<std::string, std::vector<std::size_t>> readers;
  std::map<std::string, std::string_view> taken;
  for (const auto& [name, columns] : names) {
    const std::string& text = fitted.emplace_back(fit_name(name, columns));
    readers[text].push_back(fitted.size() - 1);
    taken.try_emplace(text, name);
  }
  for (const auto& [text, indexes] : readers) {
    std::set<std::string_view> group;
    for (const std::size_t index : indexes) group.insert(names[index].name);
    if (group.size() == 1) continue;
    taken[text] = text;  // only for a name that reads so in full
    ClashSolver solver(group, taken);
    for (const std::size_t index : indexes) {
      const auto& [name, columns] = names[index];
      if (name != text) fitted[index] = solver.spell(name, columns);
    }
  }
  return fitted;
}

}  // namespace arcprof
