// The instructions behind a profile's locations, for `annotate --asm`.
//
// objdump reads them, as it does for perf. LLVM's disassemblers for two processors would add more
// to the tool than all of its own code.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "tools/profile/symbols/line_table.h"

namespace arcprof::profile {

struct Instruction {
  std::uint64_t address = 0;
  std::string text;
  Location source;  // empty if unknown
};

// The code of one symbol.
struct CodeRange {
  Binary* binary = nullptr;
  const Symbol* symbol = nullptr;
  auto operator<=>(const CodeRange&) const = default;
};

// A load that is given one makes a location for each address, and not for each line.
class MachineCode {
 public:
  struct Place {
    CodeRange range;  // without a symbol if the place is unknown
    std::uint64_t address = 0;
  };

  void add(LocationId location, const Binary& binary, std::uint64_t address);
  Place find(LocationId location);

  // Throws Error if no objdump can read it.
  std::vector<Instruction> disassemble(const CodeRange& range);

 private:
  std::map<std::filesystem::path, Binary> binaries_;  // copies, which outlive the load
  std::map<LocationId, std::pair<Binary*, std::uint64_t>> places_;
  LineTable lines_;
};

}  // namespace arcprof::profile
