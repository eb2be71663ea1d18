// Matches the names of ARCPROF_TIME with symbols. The runtime does that in a hook, where it can use
// no demangler. So this reads only the start of a symbol, which is enough for a qualified name:
//
//   _ZNK7leveldb5TableIiE3GetEv   is   leveldb::Table::Get
//
// The tool uses the same code, so that the two always agree.
#pragma once

#include <cstddef>

namespace arcprof::timed_names {

// Text that need not end in NUL.
struct Name {
  const char* begin;
  const char* end;
};

constexpr bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }
constexpr bool is_blank(char letter) { return letter == ' ' || (letter >= '\t' && letter <= '\r'); }

// Moves `text` past `prefix`, if it starts so.
constexpr bool skip(const char*& text, const char* prefix) {
  const char* rest = text;
  for (; *prefix != '\0'; ++prefix, ++rest) {
    if (*rest != *prefix) return false;
  }
  text = rest;
  return true;
}

// Ends a name even where a bracket has been left open, so that lists can be joined.
inline constexpr char kEndOfList = '\n';

// Whether the sign at `place` is part of an operator's name, such as that of operator->.
constexpr bool names_operator(const char* begin, const char* place) {
  constexpr char kWord[] = "operator";
  for (int signs = 0;
       signs < 2 && place != begin &&
       (place[-1] == '<' || place[-1] == '>' || place[-1] == '-' || place[-1] == '=');
       ++signs)
    --place;
  if (place - begin < static_cast<std::ptrdiff_t>(sizeof kWord - 1)) return false;
  place -= sizeof kWord - 1;
  return skip(place, kWord);
}

// Calls visit(name) for each name of a list. A comma inside brackets is part of its name.
template <typename Visit>
constexpr void for_each(Name list, Visit visit) {
  int depth = 0;
  for (const char* next = list.begin;; ++next) {
    if (next == list.end || *next == kEndOfList || (*next == ',' && depth <= 0)) {
      Name name{list.begin, next};
      while (name.begin != name.end && is_blank(*name.begin)) ++name.begin;
      while (name.begin != name.end && is_blank(name.end[-1])) --name.end;
      if (name.begin != name.end) visit(name);
      if (next == list.end) return;
      list.begin = next + 1;
      depth = 0;
    } else if (*next == '(' || *next == ')') {
      depth += *next == '(' ? 1 : -1;
    } else if ((*next == '<' || *next == '>') && !names_operator(list.begin, next)) {
      depth += *next == '<' ? 1 : -1;
    }
  }
}

// Reads a name as a user has typed it, passing over parameters and template arguments.
class TypedName {
 public:
  constexpr explicit TypedName(Name name) : rest_(name) { take("::"); }

  // Moves past the part and the "::" after it, if that comes next.
  constexpr bool take_part(Name part) {
    if (has_ended_) return false;
    for (const char* next = part.begin; next != part.end; ++next, ++rest_.begin) {
      if (rest_.begin == rest_.end || *rest_.begin != *next) return false;
    }
    int depth = 0;
    for (; rest_.begin != rest_.end; ++rest_.begin) {
      const char letter = *rest_.begin;
      if (depth == 0 && letter != '<' && letter != '(') break;
      depth += letter == '<' || letter == '(' ? 1 : letter == '>' || letter == ')' ? -1 : 0;
    }
    if (depth != 0) return false;
    take(" const");
    has_ended_ = rest_.begin == rest_.end;
    return has_ended_ || take("::");
  }

  constexpr bool take(const char* text) {
    const char* next = rest_.begin;
    for (; *text != '\0'; ++text, ++next) {
      if (next == rest_.end || *next != *text) return false;
    }
    rest_.begin = next;
    return true;
  }

  [[nodiscard]] constexpr bool has_ended() const { return has_ended_; }

 private:
  Name rest_;
  bool has_ended_ = false;
};

// Reads an identifier that follows its length.
constexpr Name take_identifier(const char*& symbol) {
  std::size_t length = 0;
  for (; is_digit(*symbol); ++symbol) length = length * 10 + (*symbol - '0');
  const char* begin = symbol;
  for (; length != 0 && *symbol != '\0'; --length) ++symbol;
  return {begin, symbol};
}

// Moves from the I that opens template arguments past the E that closes them. Gives up and returns
// false at the declaration of a parameter, which only a function's own arguments have.
constexpr bool skip_template_arguments(const char*& symbol) {
  int depth = 0;
  do {
    if (is_digit(*symbol)) {
      take_identifier(symbol);
      continue;
    }
    if (depth == 1 && skip(symbol, "Tn")) return false;
    const char letter = *symbol++;
    const bool is_lower = *symbol >= 'a' && *symbol <= 'z';
    if (letter == 'E') {
      --depth;
    } else if (letter == 'I' || letter == 'N' || letter == 'X' || letter == 'J' || letter == 'F' ||
               letter == 'Z' || (letter == 'U' && skip(symbol, "l"))) {
      ++depth;
    } else if (letter == 'L') {  // a literal, whose digits are no length
      ++depth;
      if (is_lower) ++symbol;
      while (is_lower && (is_digit(*symbol) || *symbol == 'n')) ++symbol;
    } else if ((letter == 'S' || letter == 'T' || letter == 'A') && !is_lower) {
      while (*symbol != '\0' && *symbol != '_') ++symbol;
      skip(symbol, "_");
    }
    // What follows an enumeration in a literal, or a lambda's parameters, is a number too.
    const char* after = symbol;
    while (is_digit(*after)) ++after;
    if (letter == 'E' && depth > 0 &&
        (*after == '_' ? is_digit(after[1]) || after[1] == 'E' || after[1] == 'I' : *after == 'E'))
      symbol = after;
  } while (depth > 0 && *symbol != '\0');
  return true;
}

constexpr Name name_of(const char* text) {
  Name name{text, text};
  while (*name.end != '\0') ++name.end;
  return name;
}

// Returns what follows the word "operator" in its name, or null if the symbol has none next.
constexpr Name take_operator(const char*& symbol) {
  // Each has its two letters, then its signs. One string needs no relocation.
  const char* next =
      "cl();ix[];aS=;eq==;ne!=;lt<;gt>;le<=;ge>=;ss<=>;pl+;mi-;ml*;dv/;rm%;an&;or|;eo^;ls<<;rs>>;"
      "pL+=;mI-=;mL*=;dV/=;rM%=;aN&=;oR|=;eO^=;lS<<=;rS>>=;pp++;mm--;pt->;de*;ad&;ng-;ps+;nt!;co~;"
      "aa&&;oo||;nw new;na new[];dl delete;da delete[];";
  while (*next != '\0') {
    const char* letters = next;
    while (*next != ';') ++next;
    if (symbol[0] == letters[0] && symbol[1] == letters[1]) {
      symbol += 2;
      return {letters + 2, next};
    }
    ++next;
  }
  return {nullptr, nullptr};
}

// A symbol does not say which namespaces are inline, and reports leave those out. Such a one tends
// to end in a version, as __cxx11 and abi_v3_11 do.
constexpr bool may_be_inline(Name scope) {
  const char* underscore = scope.begin;
  while (underscore != scope.end && *underscore != '_') ++underscore;
  return underscore != scope.end && is_digit(scope.end[-1]);
}

// `symbol` starts after its _Z.
constexpr bool matches_cxx(TypedName typed, const char* symbol) {
  const bool is_nested = skip(symbol, "N");
  while (is_nested && (skip(symbol, "K") || skip(symbol, "V") || skip(symbol, "r") ||
                       skip(symbol, "R") || skip(symbol, "O"))) {
  }
  if (skip(symbol, "St") && !typed.take("std::")) return false;
  Name last{symbol, symbol};
  do {
    skip(symbol, "L");
    Name part = last;
    if (is_digit(*symbol)) {
      part = last = take_identifier(symbol);
      const char* start = part.begin;
      if (skip(start, "_GLOBAL__N")) {
        typed.take("(anonymous namespace)::");
        continue;
      }
      if (is_nested && *symbol != 'E' && *symbol != 'I' && may_be_inline(part) &&
          !TypedName(typed).take_part(part)) {
        continue;
      }
    } else if ((*symbol == 'C' || *symbol == 'D') && is_digit(symbol[1])) {
      if (*symbol == 'D' && !typed.take("~")) return false;
      symbol += 2;
    } else {
      part = take_operator(symbol);
      if (part.begin == nullptr || !typed.take("operator")) return false;
    }
    if (!typed.take_part(part)) return false;
    while (skip(symbol, "B")) take_identifier(symbol);
    if (is_nested && *symbol == 'I' && !skip_template_arguments(symbol)) break;
  } while (is_nested && *symbol != 'E');
  return typed.has_ended();
}

// A symbol also matches itself, with or without a suffix such as ".llvm.12".
constexpr bool matches(Name name, const char* symbol) {
  Name plain{symbol, symbol};
  while (*plain.end != '\0' && *plain.end != '.') ++plain.end;
  const Name spellings[] = {plain, name_of(symbol)};
  for (const Name& spelling : spellings) {
    TypedName typed(name);
    if (typed.take_part(spelling) && typed.has_ended()) return true;
  }
  return skip(symbol, "_Z") && matches_cxx(TypedName(name), symbol);
}

}  // namespace arcprof::timed_names
