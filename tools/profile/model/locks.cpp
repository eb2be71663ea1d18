#include "tools/profile/model/locks.h"

#include "names/names.h"

namespace arcprof::profile {

std::string variable_text(const LockName& name) {
  return names::short_name(name.variable) +
         (name.offset != 0 ? "+" + std::to_string(name.offset) : "");
}

}  // namespace arcprof::profile
