// A plugin that replaces operator new, and tells how often its own was called.
#include <cstdlib>
#include <new>

namespace {
int calls = 0;
void* volatile kept;
}  // namespace

[[gnu::noinline]] void* operator new(std::size_t size) {
  ++calls;
  auto* header = static_cast<char*>(std::malloc(size + 16));
  return header + 16;
}

[[gnu::noinline]] void operator delete(void* block) noexcept {
  std::free(static_cast<char*>(block) - 16);
}

extern "C" int use_operators() {
  for (int turn = 0; turn < 5; ++turn) {
    kept = ::operator new(10);
    ::operator delete(kept);
  }
  return calls;
}
