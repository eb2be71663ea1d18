#include "tools/profile/symbols/line_table.h"

#include <llvm/DebugInfo/Symbolize/Symbolize.h>
#include <llvm/Support/Path.h>

#include "tools/profile/model/demangle.h"
#include "tools/profile/symbols/elf_file.h"

namespace arcprof::profile {
namespace {

// As the pass writes it. A `..` stays, since it may follow a symbolic link.
std::string tidy(const std::string& path) {
  llvm::SmallString<128> tidied(path);
  llvm::sys::path::remove_dots(tidied);
  return std::string(tidied);
}

}  // namespace

LineTable::LineTable() {
  llvm::symbolize::LLVMSymbolizer::Options options;
  options.Demangle = false;
  options.UseSymbolTable = false;
  symbolizer_ = std::make_unique<llvm::symbolize::LLVMSymbolizer>(options);
}

LineTable::~LineTable() = default;

Location LineTable::locate(Binary& binary, std::uint64_t address) {
  const std::string path = binary.debug_path();
  if (path.empty()) return {};
  const llvm::DIInliningInfo frames = or_empty(symbolizer_->symbolizeInlinedCode(
      path, {address, llvm::object::SectionedAddress::UndefSection}));
  Location location;
  for (std::uint32_t index = 0; index < frames.getNumberOfFrames(); ++index) {
    const llvm::DILineInfo& frame = frames.getFrame(index);
    if (frame.FileName == llvm::DILineInfo::BadString) continue;
    const bool named = frame.FunctionName != llvm::DILineInfo::BadString;
    location.push_back(
        {named ? demangle(frame.FunctionName) : "", tidy(frame.FileName), frame.Line});
  }
  return location;
}

}  // namespace arcprof::profile
