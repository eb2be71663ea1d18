#include "runtime/base/append_only_map.h"

namespace arcprof::runtime {
namespace {

constexpr std::size_t kCacheLine = 64;
constexpr std::size_t kBlockSize = 256 << 10;

// A block starts with the number of its bytes in use. So one store replaces it, and a child that
// another thread forks at any moment finds it whole.
std::size_t* block = nullptr;

}  // namespace

void* allocate_permanent(const GlobalLock& /*guard*/, std::size_t size) {
  size = round_up(size, kCacheLine);
  if (size > kBlockSize / 8) return map_private(size);
  if (block == nullptr || *block + size > kBlockSize) {
    auto* fresh = static_cast<std::size_t*>(map_private(kBlockSize));
    if (fresh == nullptr) return nullptr;
    *fresh = kCacheLine;
    __atomic_store_n(&block, fresh, __ATOMIC_RELEASE);
  }
  char* bytes = reinterpret_cast<char*>(block) + *block;
  *block += size;
  return bytes;
}

}  // namespace arcprof::runtime
