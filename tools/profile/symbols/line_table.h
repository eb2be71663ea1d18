// Source positions, from DWARF.
//
// A linker that drops code, by --gc-sections or as a second copy of an inline function, leaves its
// debug information behind and moves it to address 0. From there it overlaps the code that is left.
// So every range is checked to start in real code. LLVM's symbolizer does not do that, and libdw
// cannot, since it mixes a unit's sequences of lines into one table.
#pragma once

#include <map>
#include <memory>

#include "tools/profile/model/profile.h"
#include "tools/profile/symbols/binary.h"

namespace arcprof::profile {

class LineTable {
 public:
  LineTable();
  ~LineTable();
  LineTable(const LineTable&) = delete;
  LineTable& operator=(const LineTable&) = delete;

  // Empty if there is no debug information for the address.
  Location locate(Binary& binary, std::uint64_t address);

 private:
  class Reader;
  std::map<const Binary*, std::unique_ptr<Reader>> readers_;
};

}  // namespace arcprof::profile
