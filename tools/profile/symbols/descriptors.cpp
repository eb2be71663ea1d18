#include "tools/profile/symbols/descriptors.h"

#include <llvm/Object/ELFObjectFile.h>

#include "arcprof/internal/abi.h"
#include "tools/profile/file/records.h"
#include "tools/profile/symbols/elf_file.h"

namespace arcprof::profile {
namespace {

std::string_view content_of(const llvm::object::SectionRef& section) {
  const auto content = llvm::expectedToOptional(section.getContents());
  return content ? std::string_view(content->data(), content->size()) : "";
}

std::string text_at(const llvm::object::ObjectFile& object, std::uint64_t address) {
  std::string text;
  for (const llvm::object::ELFSectionRef section : object.sections()) {
    const std::uint64_t offset = address - section.getAddress();
    if (section.getAddress() == 0 || section.isBSS() || offset >= section.getSize()) continue;
    const std::string_view content = content_of(section);
    if (offset < content.size() && Cursor(content.substr(offset)).take_text(text)) break;
  }
  return text;
}

}  // namespace

std::vector<Function> read_descriptors(const std::filesystem::path& binary) {
  const ElfFile file(binary);
  const auto object = llvm::expectedToOptional(llvm::object::ObjectFile::createELFObjectFile(
      {{file.bytes().data(), file.bytes().size()}, ""}));
  std::vector<Function> functions;
  if (!object) return functions;
  for (const llvm::object::SectionRef& section : (*object)->sections()) {
    const auto name = llvm::expectedToOptional(section.getName());
    if (!name || (*name != abi::kFunctionsSection && *name != abi::kInlinedSection)) continue;
    Cursor rest(content_of(section));
    std::uint64_t address = section.getAddress();
    for (abi::Descriptor descriptor{}; rest.take(descriptor); address += sizeof descriptor) {
      Function& function = functions.emplace_back();
      function.symbol = text_at(**object, address + descriptor.symbol);
      function.file = text_at(**object, address + descriptor.file);
      function.line = descriptor.line & abi::Descriptor::kLineMask;
      function.instrumented = true;
      function.inlined = *name == abi::kInlinedSection;
    }
  }
  return functions;
}

}  // namespace arcprof::profile
