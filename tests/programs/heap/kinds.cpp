// Calls every allocating function, each from a function of its own, and checks what it gets.
#include <malloc.h>

#include <cerrno>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <new>
#include <string>

#define CASE extern "C" [[gnu::noinline]] void

namespace {

volatile std::size_t too_much = std::size_t{1} << 62;
void* volatile kept;
int handler_calls = 0;

[[gnu::always_inline]] inline void require(bool holds) {
  if (!holds) std::abort();
}

[[gnu::always_inline]] inline void* aligned(void* block, std::uintptr_t alignment) {
  kept = block;
  require(kept != nullptr && reinterpret_cast<std::uintptr_t>(kept) % alignment == 0);
  return kept;
}

[[gnu::always_inline]] inline bool has_failed(void* block) {
  kept = block;
  return kept == nullptr;
}

}  // namespace

CASE by_malloc() {
  for (int turn = 0; turn < 1000; ++turn) std::free(aligned(std::malloc(24), 16));  // first line
  for (int turn = 0; turn < 500; ++turn) std::free(aligned(std::malloc(0), 8));     // second line
}

CASE by_calloc() { std::free(aligned(std::calloc(7, 16), 16)); }

CASE by_realloc() {
  kept = nullptr;
  void* block = aligned(std::realloc(kept, 100), 16);
  block = aligned(std::realloc(block, 100000), 16);
  block = aligned(reallocarray(block, 10, 30), 16);
  require(has_failed(std::realloc(block, too_much)) && errno == ENOMEM);
  require(has_failed(reallocarray(block, too_much, 8)));
  kept = block;  // leaked
}

CASE by_alignment() {
  void* block = nullptr;
  require(posix_memalign(&block, 256, 1000) == 0);
  std::free(aligned(block, 256));
  std::free(aligned(std::aligned_alloc(64, 128), 64));
  std::free(aligned(memalign(4096, 10), 4096));
  std::free(aligned(valloc(20), 4096));
}

CASE by_new() {
  ::operator delete(aligned(::operator new(1), 8));
  ::operator delete[](aligned(::operator new[](2), 8));
  ::operator delete(aligned(::operator new(4, std::nothrow), 8), std::nothrow);
  ::operator delete[](aligned(::operator new[](8, std::nothrow), 8), std::nothrow);
  ::operator delete(aligned(::operator new(16), 16), 16);
  ::operator delete[](aligned(::operator new[](32), 16), 32);
}

CASE by_unusual_new() {
  const std::align_val_t wide{512};
  ::operator delete(aligned(::operator new(0), 8));
  ::operator delete(aligned(::operator new(1, wide), 512), wide);
  ::operator delete[](aligned(::operator new[](2, wide), 512), wide);
  ::operator delete(aligned(::operator new(4, wide, std::nothrow), 512), wide, std::nothrow);
  ::operator delete[](aligned(::operator new[](8, wide, std::nothrow), 512), wide, std::nothrow);
  ::operator delete(aligned(::operator new(16, wide), 512), 16, wide);
  ::operator delete[](aligned(::operator new[](32, wide), 512), 32, wide);
}

CASE by_libraries() {
  for (int turn = 0; turn < 300; ++turn) {
    std::string text;
    text.reserve(99);  // reserve's line
    kept = text.data();
    char* printed = nullptr;
    require(turn % 3 != 0 || asprintf(&printed, "%d", 5) == 1);  // asprintf's line
    std::free(printed);
  }
}

CASE by_huge_block() { std::free(aligned(std::malloc(50000001), 16)); }

CASE by_failing() {
  std::set_new_handler([] {
    if (++handler_calls == 2) std::set_new_handler(nullptr);
  });
  try {
    kept = ::operator new(too_much);
    require(false);
  } catch (const std::bad_alloc&) {
    require(handler_calls == 2 && has_failed(::operator new(too_much, std::nothrow)));
  }
}

CASE after_failing() { kept = ::operator new(77); }

// valgrind treats the later cases in ways of its own.
int main(int argc, char** /*argv*/) {
  by_malloc();
  by_calloc();
  by_alignment();
  by_new();
  by_libraries();
  by_huge_block();
  if (argc > 1) return 0;
  by_realloc();
  by_unusual_new();
  by_failing();
  after_failing();
  std::puts("done");
}
