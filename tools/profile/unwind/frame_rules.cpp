#include "tools/profile/unwind/frame_rules.h"

#include <llvm/Config/llvm-config.h>
#include <llvm/DebugInfo/DWARF/DWARFDataExtractor.h>
#include <llvm/DebugInfo/DWARF/DWARFDebugFrame.h>
#include <llvm/Support/Casting.h>

#include <map>

#include "tools/profile/file/records.h"

namespace arcprof::profile {
namespace {

using llvm::dwarf::FDE;
using llvm::dwarf::UnwindLocation;
using Place = FrameRule::Register::Place;

FrameRule::Register convert(const UnwindLocation& location) {
  switch (location.getLocation()) {
    case UnwindLocation::Unspecified:
    case UnwindLocation::Same:
      return {};
    case UnwindLocation::Undefined:
      return {Place::kUndefined};
    default:
      break;
  }
  if (location == UnwindLocation::createAtCFAPlusOffset(location.getOffset()))
    return {Place::kInFrame, location.getOffset()};
  if (location == UnwindLocation::createIsRegisterPlusOffset(location.getRegister(), 0) &&
      location.getRegister() < FrameRule::kRegisters) {
    return {Place::kInRegister, static_cast<std::int32_t>(location.getRegister())};
  }
  return {Place::kUnknown};
}

std::optional<FrameRule> convert(const llvm::dwarf::UnwindRow& row, std::uint64_t return_register) {
  const UnwindLocation& frame = row.getCFAValue();
  if (frame.getLocation() != UnwindLocation::RegPlusOffset ||
      frame.getRegister() >= FrameRule::kRegisters || return_register >= FrameRule::kRegisters) {
    return std::nullopt;
  }
  FrameRule rule{
      frame.getRegister(), frame.getOffset(), static_cast<std::uint32_t>(return_register), {}};
  for (std::uint32_t number = 0; number < FrameRule::kRegisters; ++number) {
    if (const auto location = row.getRegisterLocations().getRegisterLocation(number))
      rule.registers[number] = convert(*location);
  }
  return rule;
}

// By the address from which each holds.
using Rows = std::map<std::uint64_t, std::optional<FrameRule>>;

Rows read_rows(const FDE& description) {
#if LLVM_VERSION_MAJOR < 21
  auto table = llvm::dwarf::UnwindTable::create(&description);
#else
  auto table = llvm::dwarf::createUnwindTable(&description);
#endif
  Rows rows;
  if (!table) {
    llvm::consumeError(table.takeError());
    return rows;
  }
  for (const llvm::dwarf::UnwindRow& row : *table) {
    if (row.hasAddress())
      rows[row.getAddress()] = convert(row, description.getLinkedCIE()->getReturnAddressRegister());
  }
  return rows;
}

// Where .eh_frame starts, which the index gives as a distance in its second word. 0 if unknown.
std::uint64_t tables_address(const Binary& binary) {
  const std::optional<Binary::UnwindIndex> index = binary.unwind_index();
  std::int32_t distance = 0;
  if (!index || !Cursor(binary.memory_at(index->address + 4)).take(distance)) return 0;
  return index->address + 4 + static_cast<std::uint64_t>(std::int64_t{distance});
}

}  // namespace

struct FrameRules::Tables {
  explicit Tables(std::uint64_t address) : section(llvm::Triple::aarch64, /*IsEH=*/true, address) {}

  struct Function {
    const FDE* description;
    std::optional<Rows> rows;  // read when first needed
  };

  llvm::DWARFDebugFrame section;
  std::map<std::uint64_t, Function> functions;  // by their starts
};

FrameRules::FrameRules(const Binary& binary) {
  const std::uint64_t address = tables_address(binary);
  tables_ = std::make_unique<Tables>(address);
  if (address == 0) return;
  // Not every section has an end mark. What was read before an error is good.
  const std::string_view bytes = binary.memory_at(address);
  llvm::consumeError(tables_->section.parse({{bytes.data(), bytes.size()}, true, 8}));
  for (const llvm::dwarf::FrameEntry& entry : tables_->section) {
    if (entry.getKind() != llvm::dwarf::FrameEntry::FK_FDE) continue;
    const auto& description = llvm::cast<FDE>(entry);
    tables_->functions.try_emplace(description.getInitialLocation(),
                                   Tables::Function{&description, {}});
  }
}

FrameRules::~FrameRules() = default;

const FrameRule* FrameRules::at(std::uint64_t address) {
  const auto next_function = tables_->functions.upper_bound(address);
  if (next_function == tables_->functions.begin()) return nullptr;
  auto& [start, function] = *std::prev(next_function);
  if (address - start >= function.description->getAddressRange()) return nullptr;
  if (!function.rows) function.rows = read_rows(*function.description);
  const auto next_row = function.rows->upper_bound(address);
  if (next_row == function.rows->begin()) return nullptr;
  const std::optional<FrameRule>& rule = std::prev(next_row)->second;
  return rule ? &*rule : nullptr;
}

}  // namespace arcprof::profile
