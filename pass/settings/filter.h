// Reads the user's choice of functions to instrument, from the compiler's command line and from
// list files, and tells whether a function is among them.
#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/Twine.h>

#include <cstdint>
#include <string>
#include <vector>

#include "pass/settings/patterns.h"

namespace arcprof::pass {

class Filter {
 public:
  // Takes the compiler's arguments.
  explicit Filter(llvm::ArrayRef<const char*> arguments);

  [[nodiscard]] const std::vector<std::string>& errors() const { return errors_; }
  [[nodiscard]] const std::vector<std::string>& warnings() const { return warnings_; }
  [[nodiscard]] bool admits(llvm::StringRef symbol, llvm::StringRef file) const;
  [[nodiscard]] std::uint32_t min_size() const { return min_size_; }
  [[nodiscard]] bool is_light() const { return light_; }
  [[nodiscard]] bool names_libraries() const { return !libraries_.empty(); }
  [[nodiscard]] bool counts_work() const { return work_; }
  [[nodiscard]] bool counts_calls_of(llvm::StringRef symbol) const {
    return libraries_.matches(symbol);
  }

 private:
  void take_setting(llvm::StringRef setting);
  void read_list(llvm::StringRef path);
  // Returns what is wrong with the rule, or nothing. A warning starts with its `place`.
  std::string add_rule(llvm::StringRef word, llvm::StringRef value, const llvm::Twine& place);

  FunctionPatterns included_;
  FunctionPatterns excluded_;
  FunctionPatterns libraries_;
  FilePatterns included_files_;
  FilePatterns excluded_files_;
  std::uint32_t min_size_ = 0;
  bool light_ = false;
  bool work_ = false;
  std::vector<std::string> errors_;
  std::vector<std::string> warnings_;
};

}  // namespace arcprof::pass
