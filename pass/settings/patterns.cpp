#include "pass/settings/patterns.h"

#include <fnmatch.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SmallString.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>

#include <algorithm>

#include "names/names.h"

namespace arcprof::pass {
namespace {

using llvm::StringRef;

bool is_mangled(StringRef name) { return name.take_front(2) == "_Z"; }

// Brackets are common in C++ names, so they stand for themselves.
std::string for_fnmatch(StringRef pattern) {
  std::string glob;
  for (std::size_t index = 0; index < pattern.size(); ++index) {
    if (pattern[index] == '[' || (pattern[index] == '\\' && index + 1 == pattern.size())) {
      glob += '\\';
    } else if (pattern[index] == '\\') {
      glob += pattern[index++];
    }
    glob += pattern[index];
  }
  return glob;
}

// Versions of the demangler differ in them, and so do people.
std::string without_spaces(StringRef text) {
  std::string kept = text.str();
  kept.erase(std::remove_if(kept.begin(), kept.end(), [](char c) { return c == ' ' || c == '\t'; }),
             kept.end());
  return kept;
}

llvm::SmallString<128> absolute_path(StringRef file) {
  llvm::SmallString<128> path = file;
  if (llvm::sys::fs::make_absolute(path)) return file;
  llvm::sys::path::remove_dots(path, /*remove_dot_dot=*/true);
  return path;
}

}  // namespace

void FunctionPatterns::Globs::add(StringRef pattern) {
  if (pattern.find_first_of("*?\\") == StringRef::npos) {
    exact.insert(without_spaces(pattern));
  } else {
    wild.push_back(for_fnmatch(without_spaces(pattern)));
  }
}

bool FunctionPatterns::Globs::match(StringRef text) const {
  if (empty()) return false;
  const std::string compact = without_spaces(text);
  return exact.count(compact) != 0 || llvm::any_of(wild, [&](const std::string& glob) {
           return fnmatch(glob.c_str(), compact.c_str(), 0) == 0;
         });
}

bool FunctionPatterns::Globs::match_any(const std::vector<std::string>& texts) const {
  return llvm::any_of(texts, [&](const std::string& text) { return match(text); });
}

std::string FunctionPatterns::add(StringRef pattern) {
  // These would match nothing, and nobody would know.
  if (!pattern.contains("operator")) {
    if (pattern.front() == '^' || pattern.contains('|')) {
      return "a pattern is not a regular expression: only * and ? are special";
    }
    if (pattern.find_first_of("(<") == StringRef::npos) {
      if (pattern.contains('/')) return "for a path, use include-file or exclude-file";
      if (pattern.find_first_of(" \t,;") != StringRef::npos) return "give one pattern at a time";
    }
  }
  (is_mangled(pattern) ? symbols_ : pattern.contains('(') ? signatures_ : names_).add(pattern);
  return {};
}

bool FunctionPatterns::matches(StringRef symbol) const {
  const StringRef stem = symbol.split('.').first;  // f.resume and f.cold are parts of f
  if (!is_mangled(symbol)) return names_.match(symbol) || names_.match(stem);
  if (symbols_.match(symbol) || symbols_.match(stem)) return true;
  if (names_.empty() && signatures_.empty()) return false;

  const names::Spellings spellings = names::spellings({stem.data(), stem.size()});
  if (spellings.names.empty()) return names_.match(stem);
  // A name can have parentheses too, as in Matrix::operator().
  return names_.match_any(spellings.names) || signatures_.match_any(spellings.names) ||
         signatures_.match_any(spellings.signatures);
}

void FilePatterns::add(StringRef pattern) {
  llvm::SmallString<128> path = pattern;
  llvm::sys::path::remove_dots(path, /*remove_dot_dot=*/true);
  if (path.empty() || *llvm::sys::path::begin(path) == "..") path = absolute_path(path);
  std::string glob = for_fnmatch(path);
  for (std::size_t at = 0; (at = glob.find("**/", at)) != std::string::npos;) {
    glob.erase(at + 2, 1);  // it may stand for no folder at all
  }
  globs_.push_back(glob);
}

bool FilePatterns::matches(StringRef file) const {
  if (empty()) return false;
  llvm::SmallString<128> path = absolute_path(file);
  for (const std::string& glob : globs_) {
    const int flags = FNM_LEADING_DIR | (StringRef(glob).contains("**") ? 0 : FNM_PATHNAME);
    // From the root, or from any folder on.
    for (StringRef rest = path.c_str(); !rest.empty(); rest = rest.split('/').second) {
      if (fnmatch(glob.c_str(), rest.begin(), flags) == 0) return true;
    }
  }
  return false;
}

}  // namespace arcprof::pass
