#pragma once

#include <memory>

#include "tools/profile/model/profile.h"
#include "tools/profile/symbols/binary.h"

namespace llvm::symbolize {
class LLVMSymbolizer;
}

namespace arcprof::profile {

// Source positions from DWARF, through LLVM's symbolizer.
class LineTable {
 public:
  LineTable();
  ~LineTable();
  LineTable(const LineTable&) = delete;
  LineTable& operator=(const LineTable&) = delete;

  // Empty if there is no debug information for the address.
  Location locate(Binary& binary, std::uint64_t address);

 private:
  std::unique_ptr<llvm::symbolize::LLVMSymbolizer> symbolizer_;
};

}  // namespace arcprof::profile
