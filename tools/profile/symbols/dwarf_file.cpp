#include "tools/profile/symbols/dwarf_file.h"

#include <algorithm>

namespace arcprof::profile {

namespace dwarf = llvm::dwarf;

namespace {

constexpr int kMostReferences = 8;  // on the way to a name; they might form a loop

}  // namespace

DwarfFile::DwarfFile(ElfFile file) : file_(std::move(file)) {
  const llvm::StringRef bytes(file_.bytes().data(), file_.bytes().size());
  object_ = or_empty(llvm::object::ObjectFile::createObjectFile({bytes, file_.path().native()}));
  if (!object_) return;
  context_ =
      llvm::DWARFContext::create(*object_, llvm::DWARFContext::ProcessDebugRelocations::Ignore,
                                 nullptr, "", llvm::consumeError, llvm::consumeError);
}

// To the common file. In the standard's form, that file has a link too, with its own id.
DwarfFile::Link DwarfFile::link() const {
  if (!object_) return {};
  for (const llvm::object::SectionRef& section : object_->sections()) {
    const llvm::StringRef name = or_empty(section.getName());
    if (name == ".gnu_debugaltlink") {
      const auto [file, id] = or_empty(section.getContents()).split('\0');
      return {file, id};
    }
    if (name == ".debug_sup") {  // a version and a flag, the name, the id's length, and the id
      const auto [file, id] = or_empty(section.getContents()).substr(3).split('\0');
      return {file, id.substr(1)};
    }
  }
  return {};
}

void DwarfFile::find_common_file(const Paths& search_paths) {
  const auto [name, id] = link();
  if (id.empty()) return;
  std::error_code ignored;  // the name is relative to the file, and not to a link that leads to it
  const std::filesystem::path folder = canonical(file_.path(), ignored).parent_path();
  for (const auto& place : debug_file_places(id.str(), name.str(), folder, search_paths)) {
    auto file = std::make_unique<DwarfFile>(ElfFile(place));
    const Link own = file->link();
    if (file->context_ &&
        (file->file_.build_id() == id.str() || (own.name.empty() && own.id == id))) {
      common_ = std::move(file);
      return;
    }
  }
}

std::uint64_t DwarfFile::first_code_address() const {
  std::uint64_t first = UINT64_MAX;
  for (const llvm::object::SectionRef& section : object_->sections()) {
    if (section.isText()) first = std::min(first, section.getAddress());
  }
  return first;
}

llvm::StringRef DwarfFile::text_of(const llvm::DWARFDie& entry,
                                   llvm::ArrayRef<dwarf::Attribute> attributes) const {
  const auto value = entry.find(attributes);
  if (!value) return {};
  if (value->getForm() != dwarf::DW_FORM_GNU_strp_alt &&
      value->getForm() != dwarf::DW_FORM_strp_sup)
    return dwarf::toStringRef(value);
  if (!common_) return {};
  const llvm::StringRef texts = common_->context_->getDWARFObj().getStrSection();
  return texts.substr(value->getRawUValue()).split('\0').first;
}

llvm::StringRef DwarfFile::symbol_of(llvm::DWARFDie function) const {
  llvm::StringRef name;
  for (int step = 0; function && step < kMostReferences; ++step) {
    const llvm::StringRef symbol =
        text_of(function, {dwarf::DW_AT_linkage_name, dwarf::DW_AT_MIPS_linkage_name});
    if (!symbol.empty()) return symbol;
    if (name.empty()) name = text_of(function, dwarf::DW_AT_name);
    const auto origin = function.find({dwarf::DW_AT_abstract_origin, dwarf::DW_AT_specification});
    if (!origin) break;
    if (origin->getForm() != dwarf::DW_FORM_GNU_ref_alt &&
        origin->getForm() != dwarf::DW_FORM_ref_sup4) {
      function = function.getAttributeValueAsReferencedDie(*origin);
    } else {
      function =
          common_ ? common_->context_->getDIEForOffset(origin->getRawUValue()) : llvm::DWARFDie();
    }
  }
  return name;
}

}  // namespace arcprof::profile
