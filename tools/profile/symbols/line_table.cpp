#include "tools/profile/symbols/line_table.h"

#include <llvm/DebugInfo/DWARF/DWARFCompileUnit.h>
#include <llvm/DebugInfo/DWARF/DWARFDebugArangeSet.h>
#include <llvm/Support/Path.h>

#include <algorithm>
#include <set>
#include <span>

#include "tools/profile/symbols/dwarf_file.h"

namespace arcprof::profile {

namespace dwarf = llvm::dwarf;
using llvm::DWARFDie;

// A value for each address. A later range covers the earlier ones.
template <typename Value>
class RangeMap {
 public:
  void cover(std::uint64_t start, std::uint64_t end, Value value) {
    if (start >= end) return;
    const auto after = from_.insert_or_assign(end, at(end)).first;
    from_.erase(from_.lower_bound(start), after);
    from_.emplace_hint(after, start, value);
  }
  [[nodiscard]] Value at(std::uint64_t address) const {
    const auto after = from_.upper_bound(address);
    return after != from_.begin() ? std::prev(after)->second : Value();
  }

 private:
  std::map<std::uint64_t, Value> from_;
};

class LineTable::Reader {
 public:
  explicit Reader(Binary& binary) : file_(binary.dwarf_file()) {
    if (file_.context() == nullptr) return;
    file_.find_common_file(binary.search_paths());
    first_code_ = file_.first_code_address();
    find_units(*file_.context());
  }

  Location locate(std::uint64_t address) {
    llvm::DWARFUnit* found = units_.at(address);
    if (found == nullptr) return {};
    const auto [entry, fresh] = read_.try_emplace(found);
    Unit& unit = entry->second;
    if (fresh) read(*found, unit);
    const llvm::DWARFDebugLine::Sequence* sequence = unit.sequences.at(address);
    if (sequence == nullptr) return {};

    const std::span rows =
        std::span(unit.lines->Rows).first(sequence->LastRowIndex).subspan(sequence->FirstRowIndex);
    const auto& row = *std::prev(std::upper_bound(
        rows.begin() + 1, rows.end(), address,
        [](std::uint64_t wanted, const auto& each) { return wanted < each.Address.Address; }));
    Location location{{"", path_of(unit, row.File), row.Line}};
    for (DWARFDie scope = unit.functions.at(address); scope; scope = scope.getParent()) {
      if (!scope.isSubroutineDIE()) continue;
      location.back().function = file_.symbol_of(scope).str();
      if (scope.isSubprogramDIE()) break;
      const auto file = dwarf::toUnsigned(scope.find(dwarf::DW_AT_call_file));
      const auto line = dwarf::toUnsigned(scope.find(dwarf::DW_AT_call_line), 0);
      location.push_back({"", file ? path_of(unit, *file) : "", static_cast<std::uint32_t>(line)});
    }
    std::erase_if(location, [](const SourceFrame& frame) { return frame.file.empty(); });
    return location;
  }

 private:
  struct Unit {
    llvm::StringRef folder;
    const llvm::DWARFDebugLine::LineTable* lines = nullptr;
    RangeMap<const llvm::DWARFDebugLine::Sequence*> sequences;
    RangeMap<DWARFDie> functions;  // the innermost, which may be inlined
  };

  // Returns false, and does nothing, if the linker dropped that code.
  template <typename Value>
  bool cover(RangeMap<Value>& map, std::uint64_t start, std::uint64_t end, Value value) const {
    if (start >= first_code_) map.cover(start, end, value);
    return start >= first_code_;
  }

  // The index in .debug_aranges is quicker than the units themselves, but clang writes none.
  void find_units(llvm::DWARFContext& context) {
    const llvm::DWARFDataExtractor index(context.getDWARFObj().getArangesSection(), true, 0);
    std::set<const llvm::DWARFUnit*> indexed;
    llvm::DWARFDebugArangeSet ranges;
    for (std::uint64_t at = 0; index.isValidOffset(at) && !llvm::errorToBool(ranges.extract(
                                                              index, &at, llvm::consumeError));) {
      llvm::DWARFUnit* unit = context.getCompileUnitForOffset(ranges.getCompileUnitDIEOffset());
      indexed.insert(unit);
      for (const auto& range : ranges.descriptors())
        cover(units_, range.Address, range.getEndAddress(), unit);
    }
    for (const auto& unit : context.compile_units()) {
      if (indexed.contains(unit.get())) continue;
      for (const auto& range : or_empty(unit->collectAddressRanges()))
        cover(units_, range.LowPC, range.HighPC, unit.get());
    }
  }

  void read(llvm::DWARFUnit& source, Unit& unit) const {
    unit.folder = file_.text_of(source.getUnitDIE(), dwarf::DW_AT_comp_dir);
    unit.lines = or_empty(file_.context()->getLineTableForUnit(&source, llvm::consumeError));
    if (unit.lines == nullptr) return;
    for (const auto& sequence : unit.lines->Sequences)
      cover(unit.sequences, sequence.LowPC, sequence.HighPC, &sequence);

    // With -gsplit-dwarf, the functions are in another file.
    for (std::vector pending{source.getNonSkeletonUnitDIE(false)}; !pending.empty();) {
      const DWARFDie entry = pending.back();
      pending.pop_back();
      if (entry.isSubroutineDIE()) {
        const llvm::DWARFAddressRangesVector ranges = or_empty(entry.getAddressRanges());
        bool is_kept = ranges.empty();
        for (const auto& range : ranges)
          is_kept |= cover(unit.functions, range.LowPC, range.HighPC, entry);
        if (!is_kept) continue;
      }
      for (const DWARFDie& child : entry.children()) pending.push_back(child);
    }
  }

  // As the pass writes it. A `..` stays, since it may follow a symbolic link.
  static std::string path_of(const Unit& unit, std::uint64_t file) {
    std::string path;
    unit.lines->getFileNameByIndex(
        file, unit.folder, llvm::DILineInfoSpecifier::FileLineInfoKind::AbsoluteFilePath, path);
    llvm::SmallString<128> tidied(path);
    llvm::sys::path::remove_dots(tidied);
    return std::string(tidied);
  }

  DwarfFile file_;
  std::uint64_t first_code_ = 0;
  RangeMap<llvm::DWARFUnit*> units_;
  std::map<const llvm::DWARFUnit*, Unit> read_;
};

LineTable::LineTable() = default;
LineTable::~LineTable() = default;

Location LineTable::locate(Binary& binary, std::uint64_t address) {
  std::unique_ptr<Reader>& reader = readers_[&binary];
  if (!reader) reader = std::make_unique<Reader>(binary);
  return reader->locate(address);
}

}  // namespace arcprof::profile
