// Patterns for functions and source files, as docs/selecting.md describes them.
#pragma once

#include <llvm/ADT/StringRef.h>
#include <llvm/ADT/StringSet.h>

#include <string>
#include <vector>

namespace arcprof::pass {

class FunctionPatterns {
 public:
  // Returns what is wrong with the pattern, or nothing.
  [[nodiscard]] std::string add(llvm::StringRef pattern);
  [[nodiscard]] bool empty() const {
    return symbols_.empty() && names_.empty() && signatures_.empty();
  }
  [[nodiscard]] bool matches(llvm::StringRef symbol) const;

 private:
  // A generated list may have thousands of entries, but few have wildcards.
  struct Globs {
    void add(llvm::StringRef pattern);
    [[nodiscard]] bool empty() const { return exact.empty() && wild.empty(); }
    [[nodiscard]] bool match(llvm::StringRef text) const;
    [[nodiscard]] bool match_any(const std::vector<std::string>& texts) const;

    llvm::StringSet<> exact;
    std::vector<std::string> wild;
  };

  Globs symbols_;  // mangled
  Globs names_;
  Globs signatures_;
};

class FilePatterns {
 public:
  void add(llvm::StringRef pattern);
  [[nodiscard]] bool empty() const { return globs_.empty(); }
  [[nodiscard]] bool matches(llvm::StringRef file) const;

 private:
  std::vector<std::string> globs_;
};

}  // namespace arcprof::pass
