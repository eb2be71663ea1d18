// The DWARF of one file, as LLVM reads it. dwz moves what several files of a package have in common
// into one more file, and LLVM does not follow references into that, so this does.
#pragma once

#include <llvm/DebugInfo/DWARF/DWARFContext.h>
#include <llvm/Object/ObjectFile.h>

#include <memory>
#include <string>

#include "tools/profile/symbols/debug_files.h"
#include "tools/profile/symbols/elf_file.h"

namespace arcprof::profile {

template <typename T>
T or_empty(llvm::Expected<T> answer) {
  if (answer) return std::move(*answer);
  llvm::consumeError(answer.takeError());
  return {};
}

class DwarfFile {
 public:
  explicit DwarfFile(ElfFile file);
  void find_common_file(const Paths& search_paths);

  [[nodiscard]] llvm::DWARFContext* context() const { return context_.get(); }  // or null
  [[nodiscard]] std::uint64_t first_code_address() const;

  [[nodiscard]] llvm::StringRef text_of(const llvm::DWARFDie& entry,
                                        llvm::ArrayRef<llvm::dwarf::Attribute> attributes) const;
  // A function's symbol, or else its plain name. Empty if it has neither.
  [[nodiscard]] llvm::StringRef symbol_of(llvm::DWARFDie function) const;

 private:
  struct Link {
    llvm::StringRef name;
    llvm::StringRef id;
  };
  [[nodiscard]] Link link() const;

  ElfFile file_;
  std::unique_ptr<llvm::object::ObjectFile> object_;
  std::unique_ptr<llvm::DWARFContext> context_;
  std::unique_ptr<DwarfFile> common_;
};

}  // namespace arcprof::profile
