// Names for the addresses of a binary's global and static variables.
#pragma once

#include <vector>

#include "tools/profile/symbols/binary.h"

namespace arcprof::profile {

class Variables {
 public:
  explicit Variables(Binary& binary);

  // Null if no variable covers the address.
  [[nodiscard]] const Symbol* find(std::uint64_t address) const;

 private:
  std::vector<Symbol> symbols_;
};

}  // namespace arcprof::profile
