// Reads the dynamic section of a loaded module.
#pragma once

#include <link.h>

#include <cstdint>

namespace arcprof::runtime {

// 0 if the module has no such entry.
inline std::uint64_t dynamic_value(const link_map& module, Elf64_Sxword tag) {
  for (const Elf64_Dyn* entry = module.l_ld; entry != nullptr && entry->d_tag != DT_NULL; ++entry) {
    if (entry->d_tag == tag) return entry->d_un.d_val;
  }
  return 0;
}

// The loader has relocated these addresses, unless the section is read-only.
template <typename T>
const T* dynamic_table(const link_map& module, Elf64_Sxword tag) {
  const std::uint64_t value = dynamic_value(module, tag);
  return reinterpret_cast<const T*>(value != 0 && value < module.l_addr ? value + module.l_addr
                                                                        : value);
}

}  // namespace arcprof::runtime
