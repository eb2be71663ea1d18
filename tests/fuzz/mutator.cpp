// Inserting or erasing a byte shifts every later record, and the reader stops there. So most
// changes keep the layout.
#include <cstring>
#include <random>

#include "arcprof/internal/format.h"

extern "C" std::size_t LLVMFuzzerMutate(std::uint8_t* data, std::size_t size, std::size_t most);

extern "C" std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size,
                                               std::size_t most, unsigned seed) {
  using arcprof::format::kUnit;
  std::minstd_rand random(seed);
  const std::size_t units = size / kUnit;
  if (units == 0 || random() % 16 == 0) return LLVMFuzzerMutate(data, size, most);

  std::uint8_t* unit = data + random() % units * kUnit;
  const std::uint8_t* other = data + random() % units * kUnit;
  const std::size_t field = random() % (kUnit / 4) * 4;
  const auto ref = static_cast<arcprof::format::Ref>(random() % units);
  switch (random() % 5) {
    case 0:
      std::memmove(unit, other, kUnit);
      break;
    case 1:
      std::memmove(unit + field, other + field, 4);
      break;
    case 2:
      std::memcpy(unit + field, &ref, sizeof ref);
      break;
    default:
      LLVMFuzzerMutate(unit + field / 8 * 8, 8, 8);
  }
  return size;
}
