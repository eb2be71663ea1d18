// An executable that has function symbols and no code.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace arcprof::formats {

std::uint64_t symbol_address(std::size_t index);

std::string symbols_elf(const std::vector<std::string>& names);

}  // namespace arcprof::formats
